#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "blas/product_call.hpp"

// Products of any type, sizes and strides on a GPU's plain cores, with the whole epilogue. Each reports its
// launch, and none splits the inner axis.
namespace ingot::detail {

/// The cell of c that one mark stands for.
inline constexpr int marked_rows = 64;
inline constexpr int marked_columns = 128;

/// `marks`, if given, has a byte on the device for each cell: [item][row of cells][column of cells]. Then
/// only cells whose byte is not 0 are read and written, and the others cost next to nothing. It is not for
/// complex128.
INGOT_API void multiply_tiled(product_call call, const std::uint8_t* marks = nullptr);

/// In one launch. They have one queue and one pair of types, and each has fewer than 2^31 elements.
void multiply_listed(std::span<const product_call> calls);

enum class tile_size : std::uint8_t { small, medium, large };

/// How blocks find their tiles.
enum class tile_walk : std::uint8_t { all, marked, listed };

std::int64_t tile_count(const product_call& call, tile_size size);

/// `linear` leaves out all of the epilogue but alpha and beta.
INGOT_API std::string tiled_source(dtype input, dtype output, bool linear, tile_size size, tile_walk walk);

}  // namespace ingot::detail
