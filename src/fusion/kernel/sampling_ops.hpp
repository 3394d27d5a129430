#pragma once

#include "fusion/kernel/philox.hpp"

// Samplers that reject. Each element brings a random key, which seeds its further tries, so it never takes
// bits from its neighbours. As in philox.hpp, all arithmetic is exactly rounded, so devices agree.
namespace ingot::kernel {

// A kernel computes several elements at a time, and one copy of a long loop is enough.
#ifdef __CUDACC__
#define INGOT_LONG_FN __device__ __noinline__
#define INGOT_EACH_LANE
#else
#define INGOT_LONG_FN INGOT_FN
#define INGOT_EACH_LANE _Pragma("omp simd reduction(| : unfinished)")
#endif

/// Word number `turn` of SplitMix64 (Steele, Lea and Flood, 2014). It visits every word, so no rejection loop
/// runs for ever.
INGOT_FN u64 retry_word(u64 key, u64 turn) {
  u64 word = key + (turn + 1) * 0x9E3779B97F4A7C15U;
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9U;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EBU;
  return word ^ (word >> 31);
}

/// In (0, 1).
INGOT_FN f64 open_uniform(u64 word) { return one_to_two<f64>(word) - (1 - 0x1p-53); }

INGOT_FN u64 multiply_high(u64 a, u64 b) {
#ifdef __CUDACC__
  return __umul64hi(a, b);
#else
  __extension__ using u128 = unsigned __int128;
  return static_cast<u64>(u128{a} * b >> 64);
#endif
}

/// The first of `word` and its retries that is not among the 2^64 mod range words too many.
INGOT_LONG_FN u64 fair_word(u64 word, u64 range, u64 salt) {
  const u64 surplus = (0 - range) % range;
  const u64 key = word ^ salt;
  for (u64 turn = 0; word * range < surplus; ++turn) word = retry_word(key, turn);
  return word;
}

/// Poisson counts come by inversion below this mean, and by rejection from it on.
inline constexpr f64 large_mean = 10;

INGOT_FN bool is_small_mean(f64 mean) { return (mean > 0) & (mean < large_mean); }

/// exp(x) for x up to large_mean, to about 2^-48: Taylor's series at x / 16, squared four times.
INGOT_FN f64 small_exp(f64 x) {
  f64 sum = 1;
  INGOT_UNROLL
  for (int term = 16; term > 0; --term) sum = libm::fma(sum, x * (1.0 / (16 * term)), 1.0);
  INGOT_UNROLL
  for (int i = 0; i < 4; ++i) sum *= sum;
  return sum;
}

/// Whether `height` is under the Poisson probability of `count`. It works from the count 8 higher, where
/// Stirling's series is accurate, and in Loader's (2000) form, which does not cancel for a large mean.
INGOT_FN bool under_poisson(f64 height, f64 count, f64 mean) {
  const f64 per_mean = 1 / mean;
  f64 rise = 1;
  INGOT_UNROLL
  for (int step = 1; step <= 8; ++step) rise *= (count + step) * per_mean;
  const f64 n = count + 8;
  const f64 per_n = 1 / n;
  const f64 series =
      per_n * polynomial(per_n * per_n, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12);
  // The last term restores what rounding takes from 1 + excess.
  const f64 excess = (n - mean) * per_mean;
  const f64 ratio = 1 + excess;
  const f64 deviance = n * (-0.5 * minus_two_log(ratio)) - (n - mean) + (excess - (ratio - 1)) * mean;
  const f64 scaled = height / rise;
  return 0.25 * minus_two_log(scaled * scaled * (6.283185307179586 * n)) >= deviance + series;
}

/// Hörmann's transformed rejection (PTRS, 1993) at u in (-0.5, 0.5) and v in (0, 1): a count, or -1.
INGOT_FN f64 poisson_at(f64 mean, f64 u, f64 v) {
  const f64 b = 0.931 + 2.53 * libm::sqrt(mean);
  const f64 a = -0.059 + 0.02483 * b;
  const f64 per_edge = 1 / (0.5 - libm::fabs(u));
  const f64 whole = libm::floor(mean);
  // With the usual shift of 0.43, the distribution crosses the hat and the squeeze at some means.
  const f64 count = whole + libm::floor((2 * a * per_edge + b) * u + (mean - whole + 0.445));
#ifdef __CUDACC__
  // The squeeze only saves work, and only where a branch is cheap.
  if (libm::fabs(u) <= 0.43 && (0.9277 - v) * (b - 2) >= 3.6224) return count;
#endif
  const f64 height = v * (1.1239 * (b - 3.4) + 1.1328) / ((b - 3.4) * (a * per_edge * per_edge + b));
  // This far out no count has a chance, and the test would leave the range of float64.
  const bool plausible = (count >= 0) & (count < 64 * mean);
  return select(plausible & under_poisson(height, count, mean), count, -1.0);
}

INGOT_FN f64 try_poisson(f64 mean, u64 key, u64 turn) {
  return poisson_at(mean, open_uniform(retry_word(key, 2 * turn)) - 0.5,
                    open_uniform(retry_word(key, 2 * turn + 1)));
}

/// Counts for N lanes in step, which the host compiler vectorises. No lane's result depends on another's.
template <int N>
INGOT_LONG_FN pack<f64, N> poisson_counts(pack<f64, N> mean, pack<u64, N> key) {
  pack<f64, N> count;
  u64 unfinished = 0;
  INGOT_EACH_LANE
  for (int i = 0; i < N; ++i) {
    // Means were checked when the draw was made, but a loop that could hang does not rely on that.
    count.at[i] = select((mean.at[i] >= large_mean) & (mean.at[i] < 0x1p53), -1.0, 0.0);
    unfinished |= u64{is_small_mean(mean.at[i])};
  }

  if (unfinished != 0) {
    // After k turns, `rest` is k! exp(mean) times the probability not yet spent, which needs no division.
    // The margin is more than rounding can add, so it always falls below 0.
    pack<f64, N> rest;
    pack<f64, N> power;
    INGOT_EACH_LANE
    for (int i = 0; i < N; ++i) {
      const f64 uniform = open_uniform(key.at[i]) * (1 - 0x1p-44);
      rest.at[i] = select(is_small_mean(mean.at[i]), libm::fma(uniform, small_exp(mean.at[i]), -1.0), -1.0);
      power.at[i] = 1;
    }
    for (f64 k = 1; unfinished != 0; k += 1) {
      unfinished = 0;
      INGOT_EACH_LANE
      for (int i = 0; i < N; ++i) {
        count.at[i] = select(rest.at[i] >= 0, k, count.at[i]);
        power.at[i] *= mean.at[i];
        rest.at[i] = libm::fma(rest.at[i], k, -power.at[i]);
        unfinished |= u64{rest.at[i] >= 0};
      }
    }
  }

  INGOT_EACH_LANE
  for (int i = 0; i < N; ++i) unfinished |= u64{count.at[i] < 0};
  for (u64 turn = 0; unfinished != 0; ++turn) {
    unfinished = 0;
    INGOT_EACH_LANE
    for (int i = 0; i < N; ++i) {
      const f64 tried = try_poisson(select(count.at[i] < 0, mean.at[i], large_mean), key.at[i], turn);
      count.at[i] = select(count.at[i] < 0, tried, count.at[i]);
      unfinished |= u64{count.at[i] < 0};
    }
  }
  return count;
}

/// Operands share one type, so a key comes as two float64. Adding 2^52 puts each half in the low bits.
INGOT_FN u64 join_key(f64 high, f64 low) {
  return bit_cast<u64>(high + 0x1p52) << 32 | (bit_cast<u64>(low + 0x1p52) & 0xffffffffU);
}

namespace op {

/// Uniform in [0, range), by Lemire's multiplication with rejection. Without the salt, the retries would be
/// a function of the rejected word, and would favour the same few results every time.
INGOT_FN u64 sample_below(u64 word, u64 range, u64 salt) {
  if (word * range < range) word = fair_word(word, range, salt);
  return multiply_high(word, range);
}

INGOT_FN f64 sample_poisson(f64 mean, f64 key_high, f64 key_low) {
  return poisson_counts<1>({{mean}}, {{join_key(key_high, key_low)}}).at[0];
}

}  // namespace op
}  // namespace ingot::kernel
