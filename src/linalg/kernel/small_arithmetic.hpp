#pragma once

#include "blas/kernel/plus_product.hpp"

// Arithmetic for small matrices. A real value is one number on the GPU, and on the CPU may be a vector with a
// number from each of several matrices, so nothing here branches on a value.
#ifdef __CUDACC__
#define INGOT_SMALL_LOOP INGOT_UNROLL
#define INGOT_SMALL_ROLLED _Pragma("unroll 1")
#else
#define INGOT_SMALL_LOOP
#define INGOT_SMALL_ROLLED
#endif

namespace ingot::kernel::small {

template <class R>
struct value_traits {
  using real = R;
  using number = decltype(+R{}[0]);
  using word = decltype(R{} < R{});  // NOLINT(misc-redundant-expression)
};
template <>
struct value_traits<f32> {
  using real = f32;
  using number = f32;
  using word = i32;
};
template <>
struct value_traits<f64> {
  using real = f64;
  using number = f64;
  using word = i64;
};
template <class R>
struct value_traits<complex<R>> : value_traits<R> {};

template <class T>
using real_of = typename value_traits<T>::real;
template <class T>
using number_of = typename value_traits<T>::number;
/// Signed integers as wide as the real part.
template <class T>
using word_of = typename value_traits<T>::word;

template <class T>
inline constexpr bool has_parts = !same<T, real_of<T>>;

/// The layout of T's numbers.
template <class T>
struct format {
  using word = word_of<number_of<T>>;
  static constexpr int fraction_bits = sizeof(word) == 4 ? 23 : 52;
  static constexpr word bias = sizeof(word) == 4 ? 127 : 1023;
  static constexpr number_of<T> epsilon = number_of<T>{1} / (word{1} << fraction_bits);
};

template <class T>
INGOT_FN T from_real(real_of<T> x) {
  if constexpr (has_parts<T>) {
    return {x, real_of<T>{}};
  } else {
    return x;
  }
}

template <class T>
INGOT_FN T one() {
  return from_real<T>(real_of<T>{} + 1);
}

template <class T>
INGOT_FN real_of<T> real_part(T x) {
  if constexpr (has_parts<T>) {
    return x.re;
  } else {
    return x;
  }
}

template <class T>
INGOT_FN T conjugate(T x) {
  if constexpr (has_parts<T>) x.im = -x.im;
  return x;
}

/// One lane of a CPU's vector.
template <class Element, class T>
INGOT_FN Element lane_of(const T& x, int lane) {
  if constexpr (has_parts<T>) {
    return {x.re[lane], x.im[lane]};
  } else {
    return x[lane];
  }
}

template <class Element, class T>
INGOT_FN void set_lane(T& x, int lane, Element value) {
  if constexpr (has_parts<T>) {
    x.re[lane] = value.re;
    x.im[lane] = value.im;
  } else {
    x[lane] = value;
  }
}

template <class Mask, class T>
INGOT_FN T pick(Mask first, T a, T b) {
  return first ? a : b;
}
template <class Mask, class R>
INGOT_FN complex<R> pick(Mask first, complex<R> a, complex<R> b) {
  return {first ? a.re : b.re, first ? a.im : b.im};
}

template <class T>
INGOT_FN T larger(T a, T b) {
#ifdef __CUDACC__
  return ::max(a, b);
#else
  return a > b ? a : b;
#endif
}

/// |re| + |im|, which LAPACK pivots on.
template <class T>
INGOT_FN real_of<T> magnitude(T x) {
  if constexpr (has_parts<T>) {
    return magnitude(x.re) + magnitude(x.im);
  } else if constexpr (is_float<T>) {
    return libm::fabs(x);
  } else {
    return bit_cast<T>(bit_cast<word_of<T>>(x) & highest_integer<typename format<T>::word>);
  }
}

/// Orders values by magnitude, with NaN first in line, so that it flows into the result.
template <class T>
INGOT_FN word_of<T> pivot_key(T x) {
  if constexpr (has_parts<T>) {
    return pivot_key(magnitude(x));
  } else {
    return bit_cast<word_of<T>>(x) & highest_integer<typename format<T>::word>;
  }
}

template <class T>
INGOT_FN T scaled(T x, real_of<T> factor) {
  if constexpr (has_parts<T>) {
    return {x.re * factor, x.im * factor};
  } else {
    return x * factor;
  }
}

using blas::plus_product;

template <class T>
INGOT_FN T minus_product(T sum, T a, T b) {
  if constexpr (has_parts<T>) {
    return plus_product(sum, T{-a.re, -a.im}, b);
  } else {
    return plus_product(sum, -a, b);
  }
}

template <class T>
INGOT_FN T product(T a, T b) {
  if constexpr (has_parts<T>) {
    return {plus_product(a.re * b.re, -a.im, b.im), plus_product(a.re * b.im, a.im, b.re)};
  } else {
    return a * b;
  }
}

/// The e for which x / 2^e has a magnitude from 1/2 to 1, or the nearest for which 2^-e is a normal number.
template <class T>
INGOT_FN word_of<T> exponent_of(T x) {
  const word_of<T> e = (pivot_key(x) >> format<T>::fraction_bits) - (format<T>::bias - 1);
  const word_of<T> highest = word_of<T>{} + (format<T>::bias - 1);
  return e < highest ? e : highest;
}

/// 2^-e.
template <class T>
INGOT_FN real_of<T> inverse_power(word_of<T> e) {
  return bit_cast<real_of<T>>((format<T>::bias - e) << format<T>::fraction_bits);
}

/// 1 / x within a unit in the last place, for an x far from the ends of the range.
template <class R>
INGOT_FN R rough_reciprocal(R x) {
#ifdef __CUDACC__
  if constexpr (same<R, f32>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  return 1 / x;
}

/// Divides by one value many times. Scaling first keeps the reciprocal in range whatever the value, and one
/// correction makes a quotient exact where it can be, so that equal rows cancel to a pivot of zero.
template <class T>
struct divisor {
  T value;
  T reciprocal;
  real_of<T> scale;

  static INGOT_FN divisor of(T x) {
    const real_of<T> scale = inverse_power<T>(exponent_of(x));
    x = scaled(x, scale);
    if constexpr (has_parts<T>) {
      return {x, scaled(conjugate(x), rough_reciprocal(plus_product(x.re * x.re, x.im, x.im))), scale};
    } else {
      return {x, rough_reciprocal(x), scale};
    }
  }

  INGOT_FN T divide(T x) const {
    x = scaled(x, scale);
    const T rough = product(x, reciprocal);
    const T corrected = plus_product(rough, minus_product(x, rough, value), reciprocal);
    // The correction of an infinity is NaN.
    return pick(real_part(corrected) == real_part(corrected), corrected, rough);
  }
};

/// mantissa 2^exponent: a product of pivots that neither overflows nor underflows on the way.
template <class T>
struct wide_number {
  T mantissa;
  word_of<T> exponent;

  static INGOT_FN wide_number of(T x) {
    wide_number result{x, word_of<T>{}};
    // A subnormal number takes two steps.
    INGOT_UNROLL
    for (int i = 0; i < 2; ++i) {
      const word_of<T> e = exponent_of(result.mantissa);
      result = {scaled(result.mantissa, inverse_power<T>(e)), result.exponent + e};
    }
    return result;
  }

  INGOT_FN wide_number times(wide_number other) const {
    return {product(mantissa, other.mantissa), exponent + other.exponent};
  }
};

}  // namespace ingot::kernel::small
