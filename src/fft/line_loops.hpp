#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "fft/kernel/lines.hpp"
#include "ingot/dtype.hpp"

// The CPU's loops between a port and a buffer. simd/line_loops.cpp is compiled for each instruction set.
namespace ingot::detail::fourier {

/// Values [first, end) of some lines that are neighbours along the innermost batch axis.
struct line_group {
  /// The most lines that may run across memory.
  static constexpr int widest = 32;

  kernel::fourier::place start;
  bool counts_segments;
  std::int64_t count;
  std::int64_t first;
  std::int64_t end;
  /// Value i of line j is at j * distance + i.
  void* buffer;
  std::int64_t distance;
};

struct line_loops {
  using mover = void(const kernel::fourier::port& end, const line_group& group, bool across);
  using multiplier = void(const kernel::fourier::layout& weights, const kernel::fourier::layout* coarse,
                          double scale, const line_group& group);

  mover* read;
  mover* write;
  /// Multiplies the buffer by the scale, and by the weights if they have an address.
  multiplier* weigh;
};

INGOT_FOR_EACH_CPU(line_loops find_line_loops(dtype precision, kernel::fourier::form how);)

}  // namespace ingot::detail::fourier
