#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "image/kernel/resize_taps.hpp"
#include "ingot/dtype.hpp"

// The CPU makes a band of as many rows as a vector has lanes. Between the passes it holds the band with one
// vector for each element of a row, so that filtering across is as plain as filtering down, for any channels.
// simd/bands.cpp is compiled once for each instruction set.
namespace ingot::detail::resizing {

/// Some neighbouring rows or columns of the result, and their filters.
struct tap_run {
  const kernel::resize::footprint* footprints;
  const void* weights;
  /// From one tap's weight to the next.
  std::int64_t stride;
  std::int64_t count;
};

struct band_kernels {
  /// The rows in a band.
  std::int64_t lanes;
  /// Filters elements `begin` to `end` of rows of `length` into `band`, and may write a band's worth of
  /// vectors before and after those.
  void (*down)(const void* plane, std::int64_t row_stride, std::int64_t length, std::int64_t begin,
               std::int64_t end, tap_run rows, void* band);
  /// `band` starts at the first column's footprint.
  void (*across)(const void* band, std::int64_t channels, tap_run columns, void* sums);
  /// Writes `count` elements in each of `rows`. It reads whole bands' worth of vectors.
  void (*store)(const void* sums, std::int64_t count, std::int64_t rows, std::int64_t row_stride, void* to);
};

/// No instruction set has a wider vector.
inline constexpr std::int64_t widest_vector_bytes = 64;

INGOT_FOR_EACH_CPU(band_kernels find_bands(dtype from, dtype to);)

}  // namespace ingot::detail::resizing
