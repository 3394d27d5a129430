#pragma once

#include "core/dispatch.hpp"
#include "ingot/dtype.hpp"
#include "signal/kernel/direct.hpp"

// The CPU's direct convolution. simd/direct_rows.cpp is compiled for each instruction set.
namespace ingot::detail::convolution {

/// No tile of outputs is larger.
inline constexpr int tile_bytes = 512;

/// Makes the outputs [first, end) of one row. `padded` has room for the filter's width and a tile.
using row_kernel = void(const kernel::signal::sums& work, std::int64_t item, std::int64_t y,
                        std::int64_t first, std::int64_t end, void* padded);

INGOT_FOR_EACH_CPU(row_kernel* find_row_kernel(dtype type);)

}  // namespace ingot::detail::convolution
