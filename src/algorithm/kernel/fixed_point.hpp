#pragma once

#include "algorithm/kernel/terms.hpp"

// Sums of floats that do not depend on the order of the terms. One pass finds the greatest exponent in each
// bin. The terms are then rounded to fixed point at their bin's scale, and added as integers, which is exact.
namespace ingot::kernel::algorithm {

/// A bin's peak is 0 if it is empty, this if it holds NaN or an infinity, and else 1 + a float64 exponent
/// field.
inline constexpr u32 not_finite_peak = 2048;

INGOT_FN u32 peak_of(f64 x) { return static_cast<u32>(bit_cast<u64>(x) >> 52 & 0x7ff) + 1; }

/// x * 2^exponent, in two steps because the power itself may be out of range.
INGOT_FN f64 scaled(f64 x, int exponent) {
  const int half = exponent / 2;
  return x * bit_cast<f64>(static_cast<u64>(1023 + half) << 52) *
         bit_cast<f64>(static_cast<u64>(1023 + exponent - half) << 52);
}

/// The power of two that brings a bin's terms below 2^bits.
INGOT_FN int scale_for(u32 peak, int bits) { return bits + 1023 - static_cast<int>(peak); }

/// The nearest integer to a number within 2^51 of zero.
INGOT_FN i64 nearest_integer(f64 x) { return bit_cast<i64>(x + 0x1.8p52) - bit_cast<i64>(0x1.8p52); }

template <class T, class Index>
struct peaks : scattered<T, Index> {
  using amount = u32;
  static constexpr tally_rule rule = tally_rule::keep_greatest;

  INGOT_FN term_of<u32> term(const typename scattered<T, Index>::fetched& got) const {
    const term_of<T> plain = scattered<T, Index>::term(got);
    return {plain.bin, peak_of(plain.amount)};
  }
};

template <class T, class Index>
struct digits : scattered<T, Index> {
  using amount = u64;

  const u32* bin_peaks;
  int bits;
  /// Give the next `bits` bits: what rounding took from the first.
  bool low;

#ifndef __CUDACC__
  /// Asks for the memory that term i will use.
  INGOT_FN void expect(i64 i, const u64* bins) const {
    const i64 bin = greater<i64>(scattered<T, Index>::term(this->fetch(i)).bin, 0);
    __builtin_prefetch(bin_peaks + bin);
    __builtin_prefetch(bins + bin, 1);
  }
#endif

  INGOT_FN term_of<u64> term(const typename scattered<T, Index>::fetched& got) const {
    const auto [bin, x] = scattered<T, Index>::term(got);
    if (bin < 0) return {-1, 0};
    const u32 peak = bin_peaks[bin];
    if (peak == not_finite_peak) {
      // The two halves count what rules out -infinity, and what rules out +infinity.
      return {bin, u64{!(x < infinity<T>())} | u64{!(x > -infinity<T>())} << 32};
    }
    const f64 fixed = scaled(x, scale_for(peak, bits));
    const i64 high = nearest_integer(fixed);
    return {bin,
            static_cast<u64>(low ? nearest_integer(scaled(fixed - static_cast<f64>(high), bits)) : high)};
  }
};

/// Adds each bin's sum to its element.
template <class T>
struct settle_bins {
  static constexpr const char* source = "algorithm/kernel/fixed_point.hpp";

  const u32* bin_peaks;
  const i64* high;
  /// Null if there is only one pass of digits.
  const i64* low;
  T* totals;
  int bits;

  INGOT_FN void operator()(i64 i) const {
    const u32 peak = bin_peaks[i];
    if (peak == 0) return;
    f64 sum = 0;
    if (peak == not_finite_peak) {
      sum =
          (static_cast<u32>(high[i]) != 0 ? infinity<f64>() : 0) - (high[i] >> 32 != 0 ? infinity<f64>() : 0);
    } else {
      const f64 rest = low != nullptr ? scaled(static_cast<f64>(low[i]), -bits) : 0;
      sum = scaled(static_cast<f64>(high[i]) + rest, -scale_for(peak, bits));
    }
    totals[i] = static_cast<T>(totals[i] + sum);
  }
};

}  // namespace ingot::kernel::algorithm
