#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "ingot/dtype.hpp"
#include "nn/kernel/pool_geometry.hpp"
#include "nn/kernel/pool_rule.hpp"

// The CPU's inner loops for pooling. simd/pool_loops.cpp is compiled once for each instruction set.
namespace ingot::detail::host {

/// The loops take whole groups, so they may read and write so many elements past the end of a run.
inline constexpr int pool_overrun = 64;
inline constexpr int max_slid_window = 256;

/// Whether a vector takes neighbouring outputs, and not neighbouring channels.
INGOT_FN bool slides(const kernel::nn::pool_axis& axis, std::int64_t inner) {
  return inner == 1 && !axis.adaptive && axis.count.value > 1 && axis.window <= max_slid_window &&
         axis.stride <= 4;
}

/// The same neighbouring outputs of some rows.
struct pool_band {
  const kernel::nn::pool_axis* axis;
  std::int64_t inner;
  std::int64_t first_output;
  std::int64_t outputs;
  std::int64_t rows;
  /// Each row has the states of `inputs` positions from `first_input`, and room on both sides for a slid
  /// window's padding. `spare` has as much room again.
  void* states;
  void* spare;
  std::int64_t pitch;
  std::int64_t first_input;
  std::int64_t inputs;
  /// For each row, the cells that count over the other two axes.
  const double* cells;
};

struct pool_loops {
  int state_bytes;
  /// Joins some rows of `length` values, `pitch` apart, into a row of states, which they may start.
  void (*absorb)(void* states, const void* values, std::int64_t length, std::int64_t rows, std::int64_t pitch,
                 bool starts);
  /// Pools the states along each row. The results have no gaps.
  void (*finish)(void* results, const pool_band& band);
};

INGOT_FOR_EACH_CPU(pool_loops find_pool_loops(kernel::nn::pool_kind kind, dtype work);)

}  // namespace ingot::detail::host
