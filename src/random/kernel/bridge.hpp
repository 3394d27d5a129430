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

  /// The same number as normal_quantile() in random/transforms.cpp gives.
  static INGOT_FN T normal(Word word) {
    using signed_word = choose<sizeof(Word) == 4, i32, i64>;
    constexpr T unit = sizeof(Word) == 4 ? 0x1p-32 : 0x1p-64;
    const bool upper = static_cast<signed_word>(word) < 0;
    const T lower_half = static_cast<T>(static_cast<signed_word>(upper ? ~word : word));
    const T quantile = op::ndtri((lower_half + T{0.5}) * unit);
    return upper ? -quantile : quantile;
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
      const Word* const high_words = own_high + now.rank * Factors;
      const Word* const low_words = own_low + now.rank * Factors * period;
      Word words[Factors];
      INGOT_UNROLL
      for (int j = 0; j < Factors; ++j) words[j] = high_words[j] ^ low_words[j * period];
      const step next = steps[number < step_count ? number : 0];
      T draws[Factors];
      INGOT_UNROLL
      for (int j = 0; j < Factors; ++j) draws[j] = normal(words[j]) * static_cast<T>(now.deviation);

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
