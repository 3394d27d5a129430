#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "blas/hopper/arguments.hpp"

// The two ways to write a float32 as a sum of 16-bit terms.
namespace ingot::kernel::hopper {

/// Three terms of 8 bits: exact.
struct three_terms {
  static constexpr int count = 3;
  static constexpr bool uses_peaks = false;

  static INGOT_FN u32 round_pair(float2 x) {
    return bit_cast<u32>(__nv_bfloat162_raw(__float22bfloat162_rn(x)));
  }
  static INGOT_FN float2 widen_pair(u32 pair) {
    return {__uint_as_float(pair << 16), __uint_as_float(pair & 0xffff0000U)};
  }
};

/// Two terms of 11 bits.
struct two_terms {
  static constexpr int count = 2;
  static constexpr bool uses_peaks = true;

  static INGOT_FN u32 round_pair(float2 x) { return bit_cast<u32>(__half2_raw(__float22half2_rn(x))); }
  static INGOT_FN float2 widen_pair(u32 pair) { return __half22float2(bit_cast<__half2_raw>(pair)); }
};

/// The power of two by which a row of a, or a column of b, is multiplied before it is split.
/// For bfloat16, it lifts the last bit of the least float32 onto the last bit of the least bfloat16. Sums
/// past 2^96 then overflow, and go the way of all that are not finite. For float16, it brings the line's
/// largest element to just under 2^15.
template <class Terms>
INGOT_FN int exponent_of(const blas::matrices& peaks, i64 outer, i64 inner, i64 line, i64 lines) {
  if constexpr (Terms::uses_peaks) {
    const u32 peak = peaks.item<const u32>(outer, inner)[min(line, lines - 1)];
    return min(14 + 127 - static_cast<int>(peak >> 23 & 0xff), 126);
  } else {
    return 16;
  }
}

/// Calls take(term, pair) for each term of two neighbours along the inner axis, largest first.
template <class Terms, class Take>
INGOT_FN void split(float2 x, f32 scale, Take take) {
  x = {x.x * scale, x.y * scale};
  INGOT_UNROLL
  for (int term = 0; term < Terms::count; ++term) {
    const u32 pair = Terms::round_pair(x);
    take(term, pair);
    const float2 taken = Terms::widen_pair(pair);
    x = {x.x - taken.x, x.y - taken.y};
  }
}

}  // namespace ingot::kernel::hopper
