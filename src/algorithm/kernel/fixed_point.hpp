#pragma once

#include "algorithm/kernel/terms.hpp"

// The GPU's sums of floats, which do not depend on the order of the terms. One pass finds the greatest
// exponent in each bin. The terms are then rounded to fixed point at their bin's scale, and added as
// integers, which is exact.
namespace ingot::kernel::algorithm {

/// A bin's peak is 0 if it is empty, this if it holds NaN or an infinity, and else 1 + a float64 exponent
/// field.
inline constexpr u32 not_finite_peak = 2048;

INGOT_FN u32 peak_of(f64 x) { return static_cast<u32>(bit_cast<u64>(x) >> 52 & 0x7ff) + 1; }

/// x * 2^exponent. At the scales of T the power itself may be out of range, or matter only for an x of zero.
template <class T>
INGOT_FN f64 scaled(f64 x, int exponent) {
  if constexpr (sizeof(T) == 4) return x * power_of_two<f64>(greater(lesser(exponent, 512), -512));
  return x * power_of_two<f64>(exponent / 2) * power_of_two<f64>(exponent - exponent / 2);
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

/// A float64 needs a second integer, for what rounding took from the first. They lie side by side.
template <class T>
inline constexpr int digits_in = sizeof(T) / 4;

/// Has a term for each digit of each value.
template <class T, class Index>
struct digits {
  using amount = u64;
  static constexpr tally_rule rule = tally_rule::add;
  struct fetched {
    typename scattered<T, Index>::fetched whole;
    int digit;
  };

  scattered<T, Index> values;
  const u32* bin_peaks;
  int bits;

  INGOT_FN fetched fetch(u64 i) const {
    return {values.fetch(i / digits_in<T>), static_cast<int>(i % digits_in<T>)};
  }

  INGOT_FN term_of<u64> term(const fetched& got) const {
    const auto [bin, x] = values.term(got.whole);
    if (bin < 0) return {-1, 0};
    const i64 place = bin * digits_in<T> + got.digit;
    const u32 peak = bin_peaks[bin];
    if (peak == not_finite_peak) {
      // The two halves count what rules out -infinity, and what rules out +infinity.
      return {place, u64{!(x < infinity<T>())} | u64{!(x > -infinity<T>())} << 32};
    }
    const f64 fixed = scaled<T>(x, scale_for(peak, bits));
    const i64 high = nearest_integer(fixed);
    const i64 low = nearest_integer((fixed - static_cast<f64>(high)) * power_of_two<f64>(bits));
    return {place, static_cast<u64>(got.digit == 0 ? high : low)};
  }
};

/// Adds each bin's sum to its element.
template <class T>
struct settle_bins {
  static constexpr const char* source = "algorithm/kernel/fixed_point.hpp";

  const u32* bin_peaks;
  const u64* sums;
  T* totals;
  int bits;

  INGOT_FN void operator()(i64 i) const {
    const u32 peak = bin_peaks[i];
    const auto high = static_cast<i64>(sums[i * digits_in<T>]);
    auto sum = static_cast<f64>(high);
    if constexpr (digits_in<T> == 2)
      sum += static_cast<f64>(static_cast<i64>(sums[2 * i + 1])) * power_of_two<f64>(-bits);
    sum = scaled<T>(sum, -scale_for(peak, bits));
    if (peak == not_finite_peak)
      sum = (static_cast<u32>(high) != 0 ? infinity<f64>() : 0) - (high >> 32 != 0 ? infinity<f64>() : 0);
    if (peak != 0) totals[i] = static_cast<T>(totals[i] + sum);
  }
};

}  // namespace ingot::kernel::algorithm
