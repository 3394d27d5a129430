#pragma once

#include "fusion/kernel/base.hpp"

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and the draws made from one of its blocks.
// Only exactly rounded arithmetic is used, so every device gives the same bits.
namespace ingot::kernel {

struct philox_stream {
  u64 seed;
  u64 substream;
  u64 first_block;
};

/// The low and high words of a product.
INGOT_FN pack<u32, 2> multiply_wide(u32 a, u32 b) {
#ifdef __CUDACC__
  // Left to itself the compiler multiplies in 64 bits, with a wasted addition.
  pack<u32, 2> words;
  asm("{ .reg .b64 t; mul.wide.u32 t, %2, %3; mov.b64 {%0, %1}, t; }"
      : "=r"(words.at[0]), "=r"(words.at[1])
      : "r"(a), "r"(b));
  return words;
#else
  return {{a * b, static_cast<u32>((u64{a} * b) >> 32)}};
#endif
}

/// The ten rounds on a counter. Word is u32, or a vector of them with its own multiply_wide.
template <class Word>
INGOT_FN pack<Word, 4> philox_rounds(pack<Word, 4> words, u64 seed) {
  auto key0 = static_cast<u32>(seed);
  auto key1 = static_cast<u32>(seed >> 32);
  INGOT_UNROLL
  for (int round = 0; round < 10; ++round) {
    const pack<Word, 2> first = multiply_wide(words.at[0], 0xD2511F53U);
    const pack<Word, 2> second = multiply_wide(words.at[2], 0xCD9E8D57U);
    words = {
        {second.at[1] ^ words.at[1] ^ key0, second.at[0], first.at[1] ^ words.at[3] ^ key1, first.at[0]}};
    key0 += 0x9E3779B9U;
    key1 += 0xBB67AE85U;
  }
  return words;
}

INGOT_FN pack<u32, 4> philox(const philox_stream& stream, u64 block) {
  block += stream.first_block;
  return philox_rounds<u32>({{static_cast<u32>(block), static_cast<u32>(block >> 32),
                              static_cast<u32>(stream.substream), static_cast<u32>(stream.substream >> 32)}},
                            stream.seed);
}

/// Horner's rule, from the highest coefficient.
template <class T, class... Rest>
INGOT_FN T polynomial(T x, T sum, Rest... rest) {
  ((sum = libm::fma(sum, x, rest)), ...);
  return sum;
}

/// -2 log(u) for u in (0, 1]. The polynomials here and below are Chebyshev fits.
INGOT_FN f32 minus_two_log(f32 u) {
  const u32 exponent_bits = (bit_cast<u32>(u) - bit_cast<u32>(0.70710678F)) & 0xff800000U;
  const f32 t = bit_cast<f32>(bit_cast<u32>(u) - exponent_bits) - 1;
  const f32 ratio = polynomial(t, -0.17574531F, 0.28319294F, -0.296695737F, 0.331769771F, -0.399440994F,
                               0.500022954F, -0.666673412F, 0.999999943F, -2.0F);
  // The last term keeps the result above 0, for positive_root.
  const auto exponent = static_cast<f32>(static_cast<i32>(exponent_bits));
  return libm::fma(t, ratio, libm::fma(exponent, -1.38629436F * 0x1p-23F, 0x1p-60F));
}

INGOT_FN f64 minus_two_log(f64 u) {
  const u64 exponent_bits = (bit_cast<u64>(u) - bit_cast<u64>(0.7071067811865476)) & 0xfff0000000000000U;
  const f64 t = bit_cast<f64>(bit_cast<u64>(u) - exponent_bits) - 1;
  const f64 s = t / (2 + t);
  const f64 ratio =
      polynomial(s * s, -0.2961942072131055, -0.3062505629672838, -0.36367263360458657, -0.44444394113452096,
                 -0.5714285752128336, -0.7999999999860468, -1.333333333333353, -4.0);
  return libm::fma(s, ratio, static_cast<i32>(exponent_bits >> 32) * (-1.3862943611198906 * 0x1p-20));
}

/// The correctly rounded root of a positive, normal number.
template <class T>
INGOT_FN T positive_root(T x) {
#ifdef __CUDACC__
  if constexpr (same<T, f32>) {
    // One Newton step from the hardware's estimate, as in sqrtf, but with no branch for other arguments.
    f32 inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    const f32 root = x * inverse;
    return libm::fma(libm::fma(-root, root, x), inverse * 0.5F, root);
  }
#endif
  return libm::sqrt(x);
}

/// The cosine and sine of t pi / 4, for t in [-1, 1].
INGOT_FN pack<f32, 2> eighth_turn(f32 t) {
  return {{polynomial(t * t, -0.000318877475F, 0.0158499107F, -0.308424252F, 0.999999972F),
           t * polynomial(t * t, -3.59542907e-05F, 0.0024900068F, -0.0807454347F, 0.785398161F)}};
}

INGOT_FN pack<f64, 2> eighth_turn(f64 t) {
  return {{polynomial(t * t, 1.1365469207731353e-10, -2.4609507094028117e-08, 3.590859179850238e-06,
                      -0.00032599188648354014, 0.015854344243741547, -0.30842513753403783, 1.0),
           t * polynomial(t * t, 6.877360573166326e-12, -1.7571500746983935e-09, 3.133616225433416e-07,
                          -3.657620415891387e-05, 0.002490394570188844, -0.08074551218828054,
                          0.7853981633974483)}};
}

/// Uniform in [1, 2), from the low bits of a word.
template <class T, class Word>
INGOT_FN T one_to_two(Word bits) {
  constexpr Word fraction = (Word{1} << (sizeof(T) == 4 ? 23 : 52)) - 1;
  return bit_cast<T>((bits & fraction) | bit_cast<Word>(T{1}));
}

/// The Box-Muller transform. The top two bits of `direction` pick a quarter of the circle, so that the
/// angle needs no range reduction.
template <class T, class Word>
INGOT_FN pack<T, 2> normal_pair(Word distance, Word direction) {
  constexpr T step = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;
  T uniform;
  if constexpr (sizeof(T) == 4) {
    uniform = libm::fma(static_cast<T>(static_cast<i32>(distance >> 1)), 0x1p-31F, 0x1p-32F);
  } else {
    uniform = 2 - one_to_two<T>(distance);
  }
  constexpr Word top_bit = Word{1} << (bit_count<Word> - 1);
  const T length = positive_root(minus_two_log(uniform));
  const T radius = bit_cast<T>(bit_cast<Word>(length) ^ (direction & top_bit));
  const pack<T, 2> unit = eighth_turn(libm::fma(one_to_two<T>(direction) - T{1.5}, T{2}, step));
  const bool swapped = (direction & (top_bit >> 1)) != 0;
  const T x = radius * unit.at[0];
  const T y = radius * unit.at[1];
  return {{swapped ? y : x, swapped ? x : y}};
}

template <class T>
inline constexpr int draws_per_block = 16 / sizeof(T);

/// One block's draws: its raw bits if T is an integer type, else standard normals.
template <class T>
INGOT_FN pack<T, draws_per_block<T>> draw_block(const philox_stream& stream, u64 block) {
  const pack<u32, 4> words = philox(stream, block);
  if constexpr (same<T, u32>) {
    return words;
  } else if constexpr (same<T, f32>) {
    const pack<T, 2> first = normal_pair<T>(words.at[0], words.at[1]);
    const pack<T, 2> second = normal_pair<T>(words.at[2], words.at[3]);
    return {{first.at[0], first.at[1], second.at[0], second.at[1]}};
  } else {
    const u64 first = words.at[0] | (u64{words.at[1]} << 32);
    const u64 second = words.at[2] | (u64{words.at[3]} << 32);
    if constexpr (same<T, u64>) {
      return {{first, second}};
    } else {
      return normal_pair<T>(first, second);
    }
  }
}

/// The draw at one element index, for layouts that do not use whole blocks.
template <class T>
INGOT_FN T draw_one(const philox_stream& stream, u64 index) {
  const auto block = draw_block<T>(stream, index / draws_per_block<T>);
  T chosen = block.at[0];
  INGOT_UNROLL
  for (u32 lane = 1; lane < draws_per_block<T>; ++lane) {
    chosen = select(index % draws_per_block<T> == lane, block.at[lane], chosen);
  }
  return chosen;
}

}  // namespace ingot::kernel
