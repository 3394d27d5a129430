#pragma once

#include <cstddef>
#include <cstdint>

#include "core/dispatch.hpp"
#include "fusion/kernel/philox.hpp"
#include "fusion/ops.hpp"

// The inner loops of the CPU back end. The files in simd/ are compiled once for each instruction set.
namespace ingot::detail::host {

/// Element-wise kernels take whole groups of this many elements, so that an element's result never depends on
/// whether it fell in a vector or in a tail.
inline constexpr int lanes = 16;

/// Kernels on narrow types take this many at a time where they can, to fill their vectors.
inline constexpr int wide_lanes = 64;

/// Operand i moves on with the output if bit i of `varying` is set. Otherwise it holds one value, as many
/// times as the lesser of count and wide_lanes.
using elementwise_kernel = void (*)(void* out, const void* a, const void* b, const void* c, unsigned varying,
                                    std::int64_t count);

/// Steps through a tile, in elements.
struct tile_strides {
  std::int64_t row;
  std::int64_t column;
};

struct tile_shape {
  std::int64_t rows;
  std::int64_t columns;

  std::int64_t size() const { return rows * columns; }
};

using copy_kernel = void (*)(void* to, tile_strides to_strides, const void* from, tile_strides from_strides,
                             tile_shape shape);

struct draw_kernels {
  void (*consecutive)(void* out, const kernel::philox_stream& stream, std::int64_t first, std::int64_t count);
  void (*scattered)(void* out, const kernel::philox_stream& stream, const std::int64_t* indices,
                    std::int64_t count);
};

/// How many rows absorb_columns takes for each merge. A merge is dear for a norm, and where it keeps an
/// index.
constexpr int column_depth(bool merges_are_dear) { return merges_are_dear ? 16 : 4; }

/// A tile's values, with neighbours in a row side by side.
struct tile_rows {
  const std::byte* first;
  /// From one row to the next, in elements.
  std::int64_t pitch;
};

struct reduce_kernels {
  std::size_t state_bytes;
  void (*clear)(void* states, std::int64_t count);
  /// Folds a run of values, at indices first, first + step, ..., into one state.
  void (*absorb_run)(void* state, const void* values, std::int64_t count, std::int64_t first,
                     std::int64_t step);
  /// Folds each column of a tile into its own state. Row r has the index first + r * step.
  void (*absorb_columns)(void* states, tile_rows values, tile_shape shape, std::int64_t first,
                         std::int64_t step);
  void (*merge)(void* states, const void* others, std::int64_t count);
  void (*finish)(void* results, const void* states, std::int64_t count, double divisor);
  /// As absorb_run on the products of two runs, to the bit. Only sums of floats have it.
  void (*absorb_products)(void* state, const void* a, const void* b, std::int64_t count) = nullptr;
};

// clang-format off
INGOT_FOR_EACH_CPU(
    elementwise_kernel find_operation(opcode op, dtype input);
    elementwise_kernel find_conversion(dtype to, dtype from);
    copy_kernel find_copy(dtype type);
    void count_off(std::int64_t* to, std::int64_t first, tile_strides strides, tile_shape shape);
    draw_kernels find_draw(dtype type);
    reduce_kernels find_reducer(reducer_kind kind, dtype type);)
// clang-format on

struct kernel_set {
  decltype(&baseline::find_operation) operation;
  decltype(&baseline::find_conversion) conversion;
  decltype(&baseline::find_copy) copy;
  decltype(&baseline::count_off) indices;
  decltype(&baseline::find_draw) draw;
  decltype(&baseline::find_reducer) reducer;

  /// The kernel of a conversion or a row of the table. `input` is the type of its last operand.
  elementwise_kernel find(opcode op, dtype result, dtype input) const {
    return op == opcode::convert ? conversion(result, input) : operation(op, input);
  }
};

/// The set for this CPU.
const kernel_set& kernels();

}  // namespace ingot::detail::host
