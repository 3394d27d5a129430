#pragma once

#include "fusion/kernel/base.hpp"

// Conversions between element types. Each rounds once, to nearest even, and none traps.
namespace ingot::kernel {

INGOT_FN f32 widen(bf16 x) { return bit_cast<f32>(u32{x.bits} << 16); }

INGOT_FN f32 widen(f16 x) {
#ifdef __CUDACC__
  f32 result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x.bits));
  return result;
#else
  const u32 magnitude = x.bits & 0x7fffU;
  const u32 subnormal = bit_cast<u32>(static_cast<f32>(static_cast<i32>(magnitude)) * 0x1p-24F);
  const u32 rebiased = (magnitude << 13) + (magnitude >= 0x7c00U ? 224U << 23 : 112U << 23);
  return bit_cast<f32>((magnitude < 0x400U ? subnormal : rebiased) | ((x.bits & 0x8000U) << 16));
#endif
}

INGOT_FN u16 bf16_bits(f32 x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  u16 result;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result) : "f"(x));
  return result;
#else
  const u32 bits = bit_cast<u32>(x);
  return static_cast<u16>(is_nan(x) ? 0x7fffU : (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16);
#endif
}

INGOT_FN u16 f16_bits(f32 x) {
#ifdef __CUDACC__
  u16 result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
  return result;
#else
  const u32 bits = bit_cast<u32>(x);
  const u32 magnitude = bits & 0x7fffffffU;
  // Adding a half, whose last place is 2^-24, leaves a subnormal's rounded bits at the bottom.
  const u32 subnormal = bit_cast<u32>(bit_cast<f32>(magnitude) + 0.5F) - bit_cast<u32>(0.5F);
  const u32 normal = (magnitude - (112U << 23) + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
  const u32 finite = magnitude < (113U << 23) ? subnormal : normal;
  const u32 result = (magnitude >= (143U << 23) ? 0x7c00U : finite) | ((bits >> 16) & 0x8000U);
  return static_cast<u16>(magnitude > 0x7f800000U ? 0x7fffU : result);
#endif
}

/// x as an f32 whose last bit is set if any were lost, so that rounding it further rounds x only once.
template <class T>
INGOT_FN f32 round_to_odd(T x) {
  if constexpr (same<T, f64>) {
    const auto nearest = static_cast<f32>(x);
    const u32 truncated = bit_cast<u32>(nearest) - (libm::fabs(f64{nearest}) > libm::fabs(x) ? 1U : 0U);
    return bit_cast<f32>(truncated | (f64{nearest} != x ? 1U : 0U));
  } else if constexpr (sizeof(T) == 8) {
    const T sticky = (x & ~T{0x7ff}) | ((x & 0x7ff) != 0 ? 0x800 : 0);
    return round_to_odd(static_cast<f64>(libm::fabs(static_cast<f64>(x)) < 0x1p53 ? x : sticky));
  } else if constexpr (is_integer<T> && sizeof(T) == 4) {
    return round_to_odd(static_cast<f64>(x));
  } else {
    return static_cast<f32>(x);
  }
}

/// Truncates toward zero. Values out of range give the nearest end, and NaN gives 0.
template <class To, class From>
INGOT_FN To saturate(From x) {
  constexpr To half_range = highest_integer<To> / 2 + 1;
  constexpr From past_highest = 2 * static_cast<From>(half_range);
  constexpr auto lowest = static_cast<From>(lowest_integer<To>);
  const auto inside = static_cast<To>(x > lowest && x < past_highest ? x : From{0});
  const To below = x <= lowest ? lowest_integer<To> : inside;
  return x >= past_highest ? highest_integer<To> : below;
}

template <class To, class From>
INGOT_FN To convert(From x) {
  if constexpr (same<To, From>) {
    return x;
  } else if constexpr (is_half<From>) {
    return convert<To>(widen(x));
  } else if constexpr (is_complex<To>) {
    using part = decltype(To::re);
    if constexpr (is_complex<From>) {
      return {static_cast<part>(x.re), static_cast<part>(x.im)};
    } else {
      return {static_cast<part>(x), 0};
    }
  } else if constexpr (is_complex<From>) {
    static_assert(is_bool<To>, "a complex number converts to no real type");
    return (x.re != 0) | (x.im != 0);
  } else if constexpr (same<To, f16>) {
    return {f16_bits(round_to_odd(x))};
  } else if constexpr (same<To, bf16>) {
    return {bf16_bits(round_to_odd(x))};
  } else if constexpr (is_integer<To> && is_float<From>) {
    return saturate<To>(x);
  } else {
    return static_cast<To>(x);
  }
}

template <class To, class From>
inline constexpr bool convertible = !is_complex<From> || is_complex<To> || is_bool<To>;

}  // namespace ingot::kernel
