#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "ingot/dtype.hpp"

// simd/taps.cpp is compiled once for each instruction set.
namespace ingot::detail::host {

/// y[i] = the sum over t of weights[t] * x[offsets[t] + i].
struct tap_run {
  const void* x;
  const void* weights;
  const std::int64_t* offsets;
  std::int64_t taps;
  void* y;
  /// At least `shortest_tap_run`.
  std::int64_t length;
};

inline constexpr int shortest_tap_run = 16;

using tap_loop = void (*)(const tap_run& run);

INGOT_FOR_EACH_CPU(tap_loop find_tap_loop(dtype type);)

}  // namespace ingot::detail::host
