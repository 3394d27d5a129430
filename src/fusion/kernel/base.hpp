#pragma once

// The files in this folder are compiled by the host compiler and, at run time, by NVRTC. They include no
// toolkit or standard header there, which keeps a kernel's build to tens of milliseconds.
#ifdef __CUDACC__
#define INGOT_FN __device__ __forceinline__
// For a function so long that a copy for each element of a thread would multiply the time to compile.
#define INGOT_LONG_FN __device__ __noinline__
#define INGOT_UNROLL _Pragma("unroll")
#else
#include <math.h>  // NOLINT(modernize-deprecated-headers): the global names are those that NVRTC has.
// Always inlined, so that a copy built for one instruction set is never linked into another's code.
#define INGOT_FN inline __attribute__((always_inline))
#define INGOT_LONG_FN INGOT_FN
#define INGOT_UNROLL _Pragma("GCC unroll 16")
#endif

namespace ingot::kernel {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
using f32 = float;
using f64 = double;

// Storage only: lowering wraps each operation on these in conversions to and from f32.
struct f16 {
  u16 bits;
};
struct bf16 {
  u16 bits;
};

template <class T>
struct complex {
  T re;
  T im;
};
using c64 = complex<f32>;
using c128 = complex<f64>;

/// Values that travel together: neighbouring elements, or the fields of a small record.
template <class T, int N>
struct pack {
  T at[N];
};

template <class A, class B>
inline constexpr bool same = false;
template <class A>
inline constexpr bool same<A, A> = true;

template <bool Condition, class Then, class Else>
struct choice {
  using type = Then;
};
template <class Then, class Else>
struct choice<false, Then, Else> {
  using type = Else;
};
template <bool Condition, class Then, class Else>
using choose = typename choice<Condition, Then, Else>::type;

template <class T>
inline constexpr bool is_bool = same<T, bool>;
template <class T>
inline constexpr bool is_signed = same<T, i8> || same<T, i16> || same<T, i32> || same<T, i64>;
template <class T>
inline constexpr bool is_integer =
    is_signed<T> || same<T, u8> || same<T, u16> || same<T, u32> || same<T, u64>;
template <class T>
inline constexpr bool is_float = same<T, f32> || same<T, f64>;
template <class T>
inline constexpr bool is_half = same<T, f16> || same<T, bf16>;
template <class T>
inline constexpr bool is_complex = same<T, c64> || same<T, c128>;

/// The unsigned type in which T's arithmetic wraps without being promoted to int.
template <class T>
using wrapping = choose<sizeof(T) == 8, u64, u32>;

template <int Bytes>
using unsigned_of = choose<Bytes == 1, u8, choose<Bytes == 2, u16, choose<Bytes == 4, u32, u64>>>;

template <class T>
inline constexpr int fraction_bits = sizeof(T) == 4 ? 23 : 52;
template <class T>
inline constexpr int highest_exponent = sizeof(T) == 4 ? 127 : 1023;
template <class T>
inline constexpr int bit_count = 8 * sizeof(T);
template <class T>
inline constexpr T highest_integer = static_cast<T>(~u64{0} >> (64 - bit_count<T> + is_signed<T>));
template <class T>
inline constexpr T lowest_integer = static_cast<T>(~highest_integer<T>);

template <class To, class From>
INGOT_FN To bit_cast(From value) {
  return __builtin_bit_cast(To, value);
}

/// 2^n, for an n at which that is a normal number.
template <class T>
INGOT_FN T power_of_two(i32 n) {
  return bit_cast<T>(static_cast<wrapping<T>>(n + highest_exponent<T>) << fraction_bits<T>);
}

/// condition ? a : b, in a form that the host compiler vectorises whatever surrounds it.
template <class T>
INGOT_FN T select(bool condition, T a, T b) {
#ifndef __CUDACC__
  if constexpr (is_complex<T>) {
    return {select(condition, a.re, b.re), select(condition, a.im, b.im)};
  } else if constexpr (is_bool<T>) {
    return select<u8>(condition, a, b) != 0;
  } else {
    using word = unsigned_of<sizeof(T)>;
    const word mask = condition ? static_cast<word>(-1) : word{0};
    return bit_cast<T>(static_cast<word>((bit_cast<word>(a) & mask) | (bit_cast<word>(b) & ~mask)));
  }
#else
  return condition ? a : b;
#endif
}

template <class T>
INGOT_FN T infinity() {
  return static_cast<T>(bit_cast<f32>(0x7f800000U));
}

template <class T>
INGOT_FN T not_a_number() {
  return static_cast<T>(bit_cast<f32>(0x7fc00000U));
}

/// The C library's functions, overloaded on precision.
namespace libm {

#define INGOT_LIBM_1(name)                          \
  INGOT_FN f32 name(f32 x) { return ::name##f(x); } \
  INGOT_FN f64 name(f64 x) { return ::name(x); }
#define INGOT_LIBM_2(name)                                    \
  INGOT_FN f32 name(f32 x, f32 y) { return ::name##f(x, y); } \
  INGOT_FN f64 name(f64 x, f64 y) { return ::name(x, y); }

#ifdef INGOT_VECTOR_LIBM
// Tells GCC that glibc has vector forms of these, so that definitions built on them vectorise too. Under a
// second name, sin and cos are not merged into a call that has none.
#define INGOT_VECTOR_FORM(symbol) noexcept asm(symbol) __attribute__((simd("notinbranch"), const))
#define INGOT_VECTOR_LIBM_1(name)                       \
  f32 vector_##name(f32) INGOT_VECTOR_FORM(#name "f");  \
  f64 vector_##name(f64) INGOT_VECTOR_FORM(#name);      \
  INGOT_FN f32 name(f32 x) { return vector_##name(x); } \
  INGOT_FN f64 name(f64 x) { return vector_##name(x); }
#define INGOT_VECTOR_LIBM_2(name)                                 \
  f32 vector_##name(f32, f32) INGOT_VECTOR_FORM(#name "f");       \
  f64 vector_##name(f64, f64) INGOT_VECTOR_FORM(#name);           \
  INGOT_FN f32 name(f32 x, f32 y) { return vector_##name(x, y); } \
  INGOT_FN f64 name(f64 x, f64 y) { return vector_##name(x, y); }
#else
#define INGOT_VECTOR_LIBM_1 INGOT_LIBM_1
#define INGOT_VECTOR_LIBM_2 INGOT_LIBM_2
#endif

// clang-format off
INGOT_LIBM_1(fabs) INGOT_LIBM_1(floor) INGOT_LIBM_1(sqrt) INGOT_LIBM_2(copysign) INGOT_LIBM_2(fmod)
INGOT_VECTOR_LIBM_1(cos) INGOT_VECTOR_LIBM_1(erf) INGOT_VECTOR_LIBM_1(exp) INGOT_VECTOR_LIBM_1(log)
INGOT_VECTOR_LIBM_1(log1p) INGOT_VECTOR_LIBM_1(sin) INGOT_VECTOR_LIBM_1(sinh) INGOT_VECTOR_LIBM_1(tan)
INGOT_VECTOR_LIBM_1(tanh) INGOT_VECTOR_LIBM_2(atan2) INGOT_VECTOR_LIBM_2(hypot)

INGOT_FN f32 fma(f32 x, f32 y, f32 z) { return ::fmaf(x, y, z); }
// clang-format on
INGOT_FN f64 fma(f64 x, f64 y, f64 z) { return ::fma(x, y, z); }

}  // namespace libm

/// a b + c, rounded once where that costs no library call.
template <class T>
INGOT_FN T multiply_add(T a, T b, T c) {
#if defined(__CUDACC__) || defined(FP_FAST_FMA)
  return libm::fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <class T>
INGOT_FN bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class T>
INGOT_FN bool is_finite(T x) {
  return libm::fabs(x) < infinity<T>();
}

}  // namespace ingot::kernel
