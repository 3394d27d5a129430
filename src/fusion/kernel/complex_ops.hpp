#pragma once

#include "fusion/kernel/real_ops.hpp"

// The scalar definitions for complex numbers. Branch cuts follow C, by the sign of zero.
namespace ingot::kernel::op {

template <class T>
INGOT_FN complex<T> add(complex<T> a, complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class T>
INGOT_FN complex<T> subtract(complex<T> a, complex<T> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class T>
INGOT_FN complex<T> multiply(complex<T> a, complex<T> b) {
  // Negating a product, where a subtraction would do, stops GCC's vectoriser from contracting the pair.
  const T cross = bit_cast<T>(bit_cast<wrapping<T>>(a.im * b.im) ^ (wrapping<T>{1} << (bit_count<T> - 1)));
  return {a.re * b.re + cross, a.re * b.im + a.im * b.re};
}

/// sum + a b, with fused steps whatever the math mode, as in any BLAS.
template <class T>
INGOT_FN T multiply_add(T a, T b, T sum) {
  if constexpr (is_complex<T>) {
    return {libm::fma(-a.im, b.im, libm::fma(a.re, b.re, sum.re)),
            libm::fma(a.im, b.re, libm::fma(a.re, b.im, sum.im))};
  } else if constexpr (is_float<T>) {
    return libm::fma(a, b, sum);
  } else {
    return add(sum, multiply(a, b));
  }
}

/// Smith's method, which squares nothing and so overflows only near the result's own limit.
template <class T>
INGOT_FN complex<T> divide(complex<T> a, complex<T> b) {
  if (b.re == 0 && b.im == 0) return {a.re / abs(b.re), a.im / abs(b.re)};
  if (abs(b.re) < abs(b.im)) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const T ratio = b.im / b.re;
  const T scale = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale};
}

template <class T>
INGOT_FN complex<T> negative(complex<T> z) {
  return {-z.re, -z.im};
}

template <class T>
INGOT_FN T abs(complex<T> z) {
  return libm::hypot(z.re, z.im);
}

template <class T>
INGOT_FN bool equal(complex<T> a, complex<T> b) {
  return (a.re == b.re) & (a.im == b.im);
}

template <class T>
INGOT_FN bool not_equal(complex<T> a, complex<T> b) {
  return !equal(a, b);
}

template <class T>
INGOT_FN T real(complex<T> z) {
  return z.re;
}

template <class T>
INGOT_FN T imag(complex<T> z) {
  return z.im;
}

template <class T>
INGOT_FN complex<T> conj(complex<T> z) {
  return {z.re, -z.im};
}

template <class T>
INGOT_FN complex<T> from_parts(T re, T im) {
  return {re, im};
}

/// An even power of two that brings z's modulus well inside the normal range.
template <class T>
INGOT_FN T safe_scale(complex<T> z) {
  const T larger = maximum(abs(z.re), abs(z.im));
  return select(larger > T{0x1p100}, T{0x1p-60}, select(larger < T{0x1p-100}, T{0x1p60}, T{1}));
}

// These choose with select() rather than branch, so that the host compiler vectorises them.

template <class T>
INGOT_FN complex<T> sqrt(complex<T> z) {
  const T scale = safe_scale(z);
  const T larger = sqrt((abs(z.re) * scale + libm::hypot(z.re * scale, z.im * scale)) / 2) / sqrt(scale);
  const T smaller = select(larger == 0, T{0}, abs(z.im) / (2 * larger));
  const bool endless = abs(z.im) == infinity<T>();
  return {select(endless, infinity<T>(), select(z.re >= 0, larger, smaller)),
          select(endless, z.im, libm::copysign(select(z.re >= 0, smaller, larger), z.im))};
}

template <class T>
INGOT_FN complex<T> exp(complex<T> z) {
  // In two factors, so that a part that is in range survives a modulus that is not.
  const bool large = z.re > T{sizeof(T) == 4 ? 88 : 709};
  const T first = exp(select(large, z.re / 2, z.re));
  const T second = select(large, first, T{1});
  const T angle = select((abs(z.re) == infinity<T>()) & !is_finite(z.im), T{0}, z.im);
  return {libm::cos(angle) * first * second, select(z.im == 0, z.im, libm::sin(angle) * first * second)};
}

template <class T>
INGOT_FN complex<T> log(complex<T> z) {
  const T larger = maximum(abs(z.re), abs(z.im));
  const T smaller = minimum(abs(z.re), abs(z.im));
  const bool near_one = (larger > T{0.5}) & (larger < 2);
  const T excess = select(near_one, libm::fma(smaller, smaller, (larger - 1) * (larger + 1)), T{0});
  const T scale = safe_scale(z);
  constexpr auto log_scale = static_cast<T>(41.5888308335967185650);
  const T shift = select(scale == 1, T{0}, libm::copysign(log_scale, scale - 1));
  return {select(near_one, libm::log1p(excess) / 2, log(libm::hypot(z.re * scale, z.im * scale)) - shift),
          libm::atan2(z.im, z.re)};
}

/// Kahan's form, which has no cancellation.
template <class T>
INGOT_FN complex<T> tanh(complex<T> z) {
  const bool flat = abs(z.re) > T{sizeof(T) == 4 ? 10 : 22};
  const T angle = select((abs(z.re) == infinity<T>()) & !is_finite(z.im), T{0}, z.im);
  const T tangent = libm::tan(angle);
  const T secant_squared = 1 + tangent * tangent;
  const T sine = libm::sinh(select(flat, T{0}, z.re));
  const T scale = 1 + secant_squared * sine * sine;
  const T re = secant_squared * sqrt(1 + sine * sine) * sine / scale;
  const T tail = 4 * tangent / secant_squared * exp(select(flat, -2 * abs(z.re), T{0}));
  return {select(z.re == 0, z.re, select(flat & !is_nan(tangent), libm::copysign(T{1}, z.re), re)),
          select(z.im == 0, z.im, select(flat, tail, tangent / scale))};
}

}  // namespace ingot::kernel::op
