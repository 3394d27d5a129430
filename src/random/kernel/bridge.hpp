#pragma once

#include "fusion/kernel/base.hpp"
#ifdef __CUDACC__
#include "algorithm/kernel/memory.hpp"
#include "fusion/kernel/complex_ops.hpp"
#include "fusion/kernel/special_ops.hpp"
#endif

namespace ingot::kernel::bridge {

/// w[time] = (1 - share) w[earlier] + share w[later] + deviation (the draws of this rank).
struct alignas(16) step {
  i32 time;
  i32 rank;
  /// Negative for none.
  i32 earlier;
  i32 later;
  f64 share;
  f64 deviation;
};

/// The points in the table for an index's low bits.
inline constexpr int period = 256;

inline constexpr int most_mixing_bytes = 4000;

struct arguments {
  const step* steps;
  i32 step_count;
  /// How far into a period the first path lies.
  i32 lead;
  i64 count;
  /// Periods by dimensions, and dimensions by the points of a period.
  const void* high;
  const void* low;
  void* out;
  /// The matrix itself, since the GPU multiplies by an argument at no cost in registers or loads.
  union {
    f32 singles[most_mixing_bytes / 4];
    f64 doubles[most_mixing_bytes / 8];
  };
};

#ifdef __CUDACC__
/// A thread draws, mixes and bridges one path, so that the result is written once and no draw is stored.
template <class T, class Word, int Motions, int Factors, bool Triangular>
struct paths : arguments {
  static constexpr int threads = period;

  /// Aligned as far as their count allows, so that they take few loads.
  struct alignas(Factors % 4 == 0 ? 16 : sizeof(Word)) high_words {
    Word at[Factors];
  };

  /// The same number as normal_quantile() in random/transforms.cpp gives.
  static INGOT_FN T normal(Word word) {
    using signed_word = choose<sizeof(Word) == 4, i32, i64>;
    constexpr T unit = sizeof(Word) == 4 ? 0x1p-32 : 0x1p-64;
    const bool upper = static_cast<signed_word>(word) < 0;
    const T lower_half = static_cast<T>(static_cast<signed_word>(upper ? ~word : word));
    const T quantile = op::ndtri((lower_half + T{0.5}) * unit);
    return upper ? -quantile : quantile;
  }

  /// normal() times `deviation`. In single precision a branch for each draw would cost a third of the work,
  /// so all go by one polynomial, and the one in 2048 that is beyond its range is made again.
  static INGOT_FN void draw(const Word* words, T deviation, T* draws) {
    if constexpr (same<T, f32> && sizeof(Word) == 4) {
      // A minimax fit to the quantile over 1 - tails, in log2(tails (2 - tails)). It is within 3 ulps.
      constexpr f32 terms[] = {2.10866827e-11F, 1.19000998e-09F,  2.72844005e-08F,  2.98951363e-07F,
                               1.01663863e-06F, -8.99635961e-06F, -3.98933953e-05F, 0.00110075669F,
                               0.0078472672F,   -0.227433473F,    1.25331414F};
      constexpr u32 least_in_range = 1 << 20;
      const auto lower_half = [](u32 word) { return word ^ static_cast<u32>(static_cast<i32>(word) >> 31); };
      u32 least = least_in_range;
      INGOT_UNROLL
      for (int j = 0; j < Factors; ++j) {
        least = op::minimum(least, lower_half(words[j]));
        const f32 tails =
            op::multiply_add(static_cast<f32>(static_cast<i32>(lower_half(words[j]))), 0x1p-31F, 0x1p-32F);
        const f32 product = tails * (2 - tails);
        f32 logarithm;
        asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(product));
        f32 sum = terms[0];
        INGOT_UNROLL
        for (int k = 1; k < static_cast<int>(sizeof(terms) / sizeof(f32)); ++k)
          sum = op::multiply_add(sum, logarithm, terms[k]);
        draws[j] = bit_cast<f32>(bit_cast<u32>(sum * op::multiply_add(tails, deviation, -deviation)) ^
                                 (words[j] & 0x80000000U));
      }
      if (least == least_in_range) return;
      INGOT_UNROLL
      for (int j = 0; j < Factors; ++j) {
        if (lower_half(words[j]) < least_in_range) draws[j] = normal(words[j]) * deviation;
      }
    } else {
      INGOT_UNROLL
      for (int j = 0; j < Factors; ++j) draws[j] = normal(words[j]) * deviation;
    }
  }

  INGOT_FN T mixing(int i, int j) const {
    if constexpr (same<T, f32>)
      return singles[i * Factors + j];
    else
      return doubles[i * Factors + j];
  }

  INGOT_FN void operator()() const {
    const i64 path = i64{blockIdx.x} * period + threadIdx.x - lead;
    if (path < 0 || path >= count) return;
    const Word* const own_high = static_cast<const Word*>(high) + i64{blockIdx.x} * step_count * Factors;
    const Word* const own_low = static_cast<const Word*>(low) + threadIdx.x;
    const auto first_at = [&](int time) { return static_cast<T*>(out) + i64{time} * Motions * count + path; };

    T earlier[Motions]{};
    T later[Motions]{};
    step now = steps[0];
#pragma unroll 1
    for (int number = 1;; ++number) {
      const auto highs = *reinterpret_cast<const high_words*>(own_high + now.rank * Factors);
      const Word* const low_words = own_low + now.rank * Factors * period;
      Word words[Factors];
      INGOT_UNROLL
      for (int j = 0; j < Factors; ++j) words[j] = highs.at[j] ^ low_words[j * period];
      const step next = steps[number < step_count ? number : 0];
      T draws[Factors];
      draw(words, static_cast<T>(now.deviation), draws);

      // The next step is in this one's first half, or else starts where that half or the whole ends.
      const bool is_before = next.later == now.time;
      const bool starts_here = next.earlier == now.time;
      T* target = first_at(now.time);
      INGOT_UNROLL
      for (int i = 0; i < Motions; ++i, target += count) {
        T value = op::multiply_add(static_cast<T>(now.share), later[i] - earlier[i], earlier[i]);
        INGOT_UNROLL
        for (int j = 0; j < Factors; ++j) {
          if (!Triangular || j <= i) value = op::multiply_add(mixing(i, j), draws[j], value);
        }
        *target = value;
        if (!is_before) earlier[i] = starts_here ? value : later[i];
        later[i] = value;
      }
      if (number == step_count) return;
      if (!is_before) {
        const T* known = first_at(next.later);
        INGOT_UNROLL
        for (int i = 0; i < Motions; ++i, known += count) later[i] = *known;
      }
      now = next;
    }
  }
};
#endif

}  // namespace ingot::kernel::bridge
