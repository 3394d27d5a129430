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
  if (larger > T{0x1p100}) return T{0x1p-60};
  return larger < T{0x1p-100} ? T{0x1p60} : T{1};
}

template <class T>
INGOT_FN complex<T> sqrt(complex<T> z) {
  if (abs(z.im) == infinity<T>()) return {infinity<T>(), z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  const T scale = safe_scale(z);
  const T larger = sqrt((abs(z.re) * scale + libm::hypot(z.re * scale, z.im * scale)) / 2) / sqrt(scale);
  const T smaller = abs(z.im) / (2 * larger);
  if (z.re >= 0) return {larger, libm::copysign(smaller, z.im)};
  return {smaller, libm::copysign(larger, z.im)};
}

template <class T>
INGOT_FN complex<T> exp(complex<T> z) {
  if (z.im == 0) return {exp(z.re), z.im};
  if (abs(z.re) == infinity<T>() && !is_finite(z.im)) return {exp(z.re), z.re < 0 ? T{0} : z.im - z.im};
  // In two factors, so that a part that is in range survives a modulus that is not.
  const bool large = z.re > (sizeof(T) == 4 ? 88 : 709);
  const T first = exp(large ? z.re / 2 : z.re);
  const T second = large ? first : T{1};
  return {libm::cos(z.im) * first * second, libm::sin(z.im) * first * second};
}

template <class T>
INGOT_FN complex<T> log(complex<T> z) {
  const T angle = libm::atan2(z.im, z.re);
  const T larger = maximum(abs(z.re), abs(z.im));
  const T smaller = minimum(abs(z.re), abs(z.im));
  if (larger > T{0.5} && larger < 2) {
    return {libm::log1p(libm::fma(smaller, smaller, (larger - 1) * (larger + 1))) / 2, angle};
  }
  const T scale = safe_scale(z);
  return {log(libm::hypot(z.re * scale, z.im * scale)) - log(scale), angle};
}

/// Kahan's form, which has no cancellation.
template <class T>
INGOT_FN complex<T> tanh(complex<T> z) {
  if (z.im == 0) return {tanh(z.re), z.im};
  if (abs(z.re) > 22) {
    if (!is_finite(z.im) && !is_finite(z.re)) return {libm::copysign(T{1}, z.re), 0};
    const T tail = 4 * libm::sin(z.im) * libm::cos(z.im) * exp(-2 * abs(z.re));
    return {is_nan(tail) ? tail : libm::copysign(T{1}, z.re), tail};
  }
  const T tangent = libm::tan(z.im);
  const T secant_squared = 1 + tangent * tangent;
  const T sine = libm::sinh(z.re);
  const T scale = 1 + secant_squared * sine * sine;
  return {secant_squared * sqrt(1 + sine * sine) * sine / scale, tangent / scale};
}

}  // namespace ingot::kernel::op
