#pragma once

#include "fusion/kernel/base.hpp"

// Samplers that reject. Each element brings a random key, which seeds its further tries, so it never takes
// bits from its neighbours.
namespace ingot::kernel {

// A kernel computes several elements at a time, and one copy of a long loop is enough.
#ifdef __CUDACC_RTC__
#define INGOT_LONG_FN __device__ __noinline__
#else
#define INGOT_LONG_FN INGOT_FN
#endif

/// SplitMix64 (Steele, Lea and Flood, 2014). It visits every word, so no rejection loop runs for ever.
struct retry_stream {
  u64 state;

  INGOT_FN u64 next() {
    u64 word = state += 0x9E3779B97F4A7C15U;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9U;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBU;
    return word ^ (word >> 31);
  }
  /// In (0, 1).
  INGOT_FN f64 uniform() { return static_cast<f64>(static_cast<i64>(next() >> 11 | 1)) * 0x1p-53; }
};

INGOT_FN u64 multiply_high(u64 a, u64 b) {
#ifdef __CUDACC_RTC__
  return __umul64hi(a, b);
#else
  __extension__ using u128 = unsigned __int128;
  return static_cast<u64>(u128{a} * b >> 64);
#endif
}

/// The first of `word` and its retries that is not among the 2^64 mod range words too many.
INGOT_LONG_FN u64 fair_word(u64 word, u64 range, u64 salt) {
  const u64 surplus = (0 - range) % range;
  retry_stream retries{word ^ salt};
  while (word * range < surplus) word = retries.next();
  return word;
}

/// Inverts the distribution function. `rest` is k! exp(mean) times the probability not yet spent, which
/// takes the divisions out of the loop.
INGOT_FN f64 poisson_by_inversion(f64 mean, f64 uniform) {
  // The margin is more than rounding can add, so `rest` always falls below 0.
  f64 rest = libm::fma(uniform * (1 - 0x1p-46), libm::exp(mean), -1.0);
  f64 count = 0;
  for (f64 power = mean; rest >= 0; power *= mean) {
    count += 1;
    rest = libm::fma(rest, count, -power);
  }
  return count;
}

/// Whether `height` is under the probability of `count`. Stirling's series is arranged as by Loader (2000),
/// since count log(mean) - mean - log(count!) cancels to nothing for a large mean.
INGOT_FN bool under_poisson(f64 height, f64 count, f64 mean) {
  if (count < 16) {
    f64 power = 1;
    for (f64 factor = 1; factor <= count; factor += 1) {
      power *= mean;
      height *= factor;
    }
    return libm::log(height / power) <= -mean;
  }
  const f64 inverse = 1 / count;
  const f64 square = inverse * inverse;
  const f64 series = inverse * (1.0 / 12 - square * (1.0 / 360 - square * (1.0 / 1260 - square / 1680)));
  const f64 deviance = count * libm::log1p((count - mean) / mean) - (count - mean);
  return libm::log(height * libm::sqrt(6.283185307179586 * count)) <= -deviance - series;
}

/// Hörmann's transformed rejection with squeeze (PTRS, 1993), for a mean of 10 or more.
INGOT_FN f64 poisson_by_rejection(f64 mean, retry_stream tries) {
  const f64 b = 0.931 + 2.53 * libm::sqrt(mean);
  const f64 a = -0.059 + 0.02483 * b;
  const f64 whole = libm::floor(mean);
  for (;;) {
    const f64 u = tries.uniform() - 0.5;
    const f64 v = tries.uniform();
    const f64 edge = 0.5 - libm::fabs(u);
    const f64 count = whole + libm::floor((2 * a / edge + b) * u + (mean - whole + 0.43));
    if (edge >= 0.07 && (0.9277 - v) * (b - 2) >= 3.6224) return count;
    if (count < 0 || (edge < 0.013 && v > edge)) continue;
    const f64 height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (under_poisson(height, count, mean)) return count;
  }
}

INGOT_LONG_FN f64 poisson_count(f64 mean, u64 key) {
  retry_stream tries{key};
  return mean >= 10 ? poisson_by_rejection(mean, tries) : poisson_by_inversion(mean, tries.uniform());
}

namespace op {

/// Uniform in [0, range), by Lemire's multiplication with rejection. Without the salt, the retries would be
/// a function of the rejected word, and would favour the same few results every time.
INGOT_FN u64 sample_below(u64 word, u64 range, u64 salt) {
  if (word * range < range) word = fair_word(word, range, salt);
  return multiply_high(word, range);
}

/// Operands share one type, so the key comes as two halves.
INGOT_FN f64 sample_poisson(f64 mean, f64 key_high, f64 key_low) {
  return poisson_count(mean, u64{static_cast<u32>(key_high)} << 32 | static_cast<u32>(key_low));
}

}  // namespace op
}  // namespace ingot::kernel
