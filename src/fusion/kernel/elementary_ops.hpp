#pragma once

#include "fusion/kernel/real_ops.hpp"

// The scalar definitions of the elementary rows of fusion/ops.hpp, for integers, f32 and f64.
// They choose with select() rather than branch, so that the host compiler vectorises them.
namespace ingot::kernel {

template <class T>
inline constexpr T pi = static_cast<T>(3.14159265358979323846);

namespace libm {

// clang-format off
INGOT_LIBM_1(acos) INGOT_LIBM_1(acosh) INGOT_LIBM_1(asin) INGOT_LIBM_1(atan) INGOT_LIBM_1(atanh)
INGOT_LIBM_1(cbrt) INGOT_LIBM_1(ceil) INGOT_LIBM_1(log10) INGOT_LIBM_1(log2) INGOT_LIBM_1(rint)
INGOT_LIBM_1(trunc) INGOT_LIBM_2(pow) INGOT_LIBM_2(remainder)
INGOT_VECTOR_LIBM_1(asinh) INGOT_VECTOR_LIBM_1(cosh) INGOT_VECTOR_LIBM_1(exp10) INGOT_VECTOR_LIBM_1(exp2)
INGOT_VECTOR_LIBM_1(expm1)

INGOT_FN f32 remquo(f32 x, f32 y, int* quotient) { return ::remquof(x, y, quotient); }
// clang-format on
INGOT_FN f64 remquo(f64 x, f64 y, int* quotient) { return ::remquo(x, y, quotient); }

#ifdef __CUDACC__
INGOT_LIBM_1(cospi)
INGOT_LIBM_1(rsqrt)
INGOT_LIBM_1(sinpi)
#else
template <class T>
INGOT_FN T rsqrt(T x) {
  return 1 / sqrt(x);
}

/// x less the nearest even number, which is exact.
template <class T>
INGOT_FN T within_period(T x) {
  return x - 2 * rint(x / 2);
}

template <class T>
INGOT_FN T sinpi(T x) {
  const T turn = within_period(x);
  const T folded = op::minimum(fabs(turn), 1 - fabs(turn));
  return copysign(sin(pi<T> * folded), select(folded == 0, x, turn));
}

template <class T>
INGOT_FN T cospi(T x) {
  return sin(pi<T> * (T{0.5} - fabs(within_period(x))));
}
#endif

}  // namespace libm

namespace op {

// clang-format off
using libm::acos, libm::acosh, libm::asin, libm::asinh, libm::atan, libm::atan2, libm::atanh, libm::cbrt,
    libm::ceil, libm::copysign, libm::cos, libm::cosh, libm::cospi, libm::exp10, libm::exp2, libm::expm1,
    libm::floor, libm::hypot, libm::log10, libm::log1p, libm::log2, libm::rint, libm::rsqrt, libm::sin,
    libm::sinh, libm::sinpi, libm::tan, libm::trunc;
// clang-format on

template <class T>
INGOT_FN T fma(T a, T b, T c) {
  if constexpr (is_float<T>) {
    return libm::fma(a, b, c);
  } else {
    return add(multiply(a, b), c);
  }
}

template <class T>
INGOT_FN T sign(T x) {
  if constexpr (is_float<T>) {
    return select(x == 0, T{0}, select(is_nan(x), x, copysign(T{1}, x)));
  } else if constexpr (is_signed<T>) {
    return static_cast<T>((x > 0) - (x < 0));
  } else {
    return x != 0;
  }
}

template <class T>
INGOT_FN T pow(T base, T exponent) {
  if constexpr (is_float<T>) {
#ifdef __CUDACC__
    // The fast mode's float32 form is exp2(exponent * log2(base)), which lacks the signs and the ones.
    if constexpr (same<T, f32>) {
      if (exponent == 0 || base == 1 || (base == -1 && abs(exponent) == infinity<T>())) return 1;
      if (base < 0 && is_finite(base) && exponent != trunc(exponent)) return not_a_number<T>();
      const T size = libm::pow(abs(base), exponent);
      return abs(exponent - 2 * trunc(exponent / 2)) == 1 ? copysign(size, base) : size;
    }
#endif
    return libm::pow(base, exponent);
  } else {
    if constexpr (is_signed<T>) {
      if (exponent < 0 && base != 1 && base != -1) return 0;
    }
    T result = 1;
    for (auto rest = static_cast<wrapping<T>>(exponent); rest != 0; rest >>= 1) {
      if ((rest & 1U) != 0) result = multiply(result, base);
      base = multiply(base, base);
    }
    return result;
  }
}

template <class T>
INGOT_FN T round_away(T x) {
  // With a whole half, the number just below 0.5 would round up to 1.
  return trunc(x + copysign(bit_cast<T>(bit_cast<wrapping<T>>(T{0.5}) - 1), x));
}

template <class T>
INGOT_FN T fmod(T a, T b) {
  if constexpr (is_float<T>) {
    return libm::fmod(a, b);
  } else {
    return b == 0 || (is_signed<T> && b == static_cast<T>(-1)) ? T{0} : static_cast<T>(a % b);
  }
}

template <class T>
INGOT_FN T ieee_remainder(T a, T b) {
  return libm::remainder(a, b);
}

/// The sign and the last three bits of ieee_remainder's quotient: all that C promises.
template <class T>
INGOT_FN T remquo(T a, T b) {
  int quotient = 0;
  const T rest = libm::remquo(a, b, &quotient);
  return static_cast<T>(is_nan(rest) ? 0 : quotient % 8);
}

template <class T>
INGOT_FN T logb(T x) {
  const bool tiny = abs(x) < T{0x1p-100};
  const T normal = abs(x) * select(tiny, T{0x1p60}, T{1});
  const auto biased = static_cast<T>(static_cast<i32>(bit_cast<wrapping<T>>(normal) >> fraction_bits<T>));
  const T exponent = biased - select(tiny, T{highest_exponent<T> + 60}, T{highest_exponent<T>});
  return select(x == 0, -infinity<T>(), select(is_finite(x), exponent, abs(x)));
}

/// n is a whole number.
template <class T>
INGOT_FN T ldexp(T x, T n) {
  // Steps down stop short of the subnormals unless the result is zero anyway, so only the last one rounds.
  constexpr i32 up = highest_exponent<T>;
  constexpr i32 lowest = 1 - up;
  constexpr i32 down = lowest + fraction_bits<T> + 1;
  auto rest = static_cast<i32>(minimum(maximum(n, T{2 * down + lowest}), T{3 * up}));
  INGOT_UNROLL
  for (int i = 0; i < 2; ++i) {
    const i32 step = select(rest > up, up, select(rest < lowest, down, 0));
    x *= power_of_two<T>(step);
    rest -= step;
  }
  return x * power_of_two<T>(rest);
}

template <class T>
INGOT_FN T fdim(T a, T b) {
  return select(a <= b, T{0}, a - b);
}

template <class T>
INGOT_FN bool signbit(T x) {
  return bit_cast<choose<sizeof(T) == 4, i32, i64>>(x) < 0;
}

template <class T>
INGOT_FN bool isnan(T x) {
  return is_nan(x);
}

template <class T>
INGOT_FN bool isinf(T x) {
  return abs(x) == infinity<T>();
}

template <class T>
INGOT_FN bool isfinite(T x) {
  return is_finite(x);
}

template <class T>
INGOT_FN T proj(T x) {
  return select(isinf(x), infinity<T>(), x);
}

template <class T>
INGOT_FN T tanpi(T x) {
  return sinpi(x) / cospi(x);
}

template <class T>
INGOT_FN T sigmoid(T x) {
  const T small = exp(-abs(x));
  return select(x < 0, small, T{1}) / (1 + small);
}

template <class T>
INGOT_FN T sigmoid_derivative(T x) {
  const T small = exp(-abs(x));
  return small / (1 + small * (2 + small));
}

template <class T>
INGOT_FN T tanh_derivative(T x) {
  return 4 * sigmoid_derivative(2 * x);
}

}  // namespace op
}  // namespace ingot::kernel
