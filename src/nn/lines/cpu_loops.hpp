#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "ingot/dtype.hpp"
#include "nn/kernel/line_rule.hpp"

// The CPU's inner loops over lines. simd/line_loops.cpp is compiled once for each instruction set.
namespace ingot::detail::host {

/// Some lines, or a piece of each, in float32 or float64. y may be x.
struct line_tile {
  const void* x;
  void* y;
  std::int64_t lines;
  std::int64_t length;
  /// 0 for rows, which follow each other and have 16 elements or more. Otherwise the lines lie side by side,
  /// and this multiple of 16 is the step along one.
  std::int64_t pitch;
  /// Both or neither.
  const void* weight;
  const void* bias;
  /// 1 over the whole line's length.
  double share;
  double epsilon;
  kernel::nn::line_phase phase;
  /// Written when measuring and read when finishing, `pieces` apart.
  void* summaries;
  std::int64_t pieces;
};

struct line_loops {
  void (*run)(const line_tile& tile);
  /// Between rows that follow each other and the tile's columns, in blocks of up to 16 by 16. Both sides need
  /// room for whole blocks.
  void (*rows_to_columns)(const void* rows, const line_tile& tile);
  void (*columns_to_rows)(void* rows, const line_tile& tile);
};

INGOT_FOR_EACH_CPU(line_loops find_line_loops(kernel::nn::line_kind kind, dtype type);)

}  // namespace ingot::detail::host
