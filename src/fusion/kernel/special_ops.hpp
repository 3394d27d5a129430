#pragma once

#include "fusion/kernel/bessel.hpp"
#ifndef __CUDACC__
#include "fusion/kernel/normal_quantile.hpp"
#endif

// The scalar definitions of the special functions of fusion/ops.hpp, for f32 and f64.
namespace ingot::kernel {

namespace libm {

INGOT_LIBM_1(tgamma)
INGOT_VECTOR_LIBM_1(erfc)

#ifdef __CUDACC__
INGOT_LIBM_1(erfcinv)
INGOT_LIBM_1(erfinv)
INGOT_LIBM_1(lgamma)
INGOT_LIBM_1(normcdf)
INGOT_LIBM_1(normcdfinv)
#else
/// The plain function writes the sign to a global variable.
template <class T>
INGOT_FN T lgamma(T x) {
  int sign = 0;
  if constexpr (same<T, f32>) {
    return ::lgammaf_r(x, &sign);
  } else {
    return ::lgamma_r(x, &sign);
  }
}

inline constexpr long double root_half = 0.707106781186547524400844362104849039L;

template <class T>
INGOT_FN T erfinv(T x) {
  return normal_quantile(x, 1 - fabs(x), static_cast<T>(root_half));
}

template <class T>
INGOT_FN T erfcinv(T x) {
  return normal_quantile(1 - x, op::minimum(x, 2 - x), static_cast<T>(root_half));
}

template <class T>
INGOT_FN T normcdfinv(T p) {
  return normal_quantile(2 * p - 1, 2 * op::minimum(p, 1 - p), T{1});
}

template <class T>
INGOT_FN T normcdf(T x) {
  // In the tail erfc magnifies the rounding of its argument z by 2 z^2, so that is taken out again.
  constexpr auto high = static_cast<T>(root_half);
  constexpr auto low = static_cast<T>(root_half - high);
  const T bounded = -op::minimum(op::maximum(x, T{-40}), T{40});
  const T z = bounded * high;
  const T lost = fma(bounded, high, -z) + bounded * low;
  return erfc(z) * (T{0.5} - op::maximum(z, T{0}) * lost);
}
#endif

}  // namespace libm

namespace op {

using libm::erfc, libm::erfcinv, libm::erfinv, libm::lgamma;

template <class T>
INGOT_FN T ndtr(T x) {
  return libm::normcdf(x);
}

template <class T>
INGOT_FN T ndtri(T p) {
  return libm::normcdfinv(p);
}

template <class T>
INGOT_FN T gamma(T x) {
  return libm::tgamma(x);
}

template <class T>
INGOT_FN T j0(T x) {
  return bessel::lowest<bessel::kind::j, 0>(x);
}

template <class T>
INGOT_FN T j1(T x) {
  return bessel::lowest<bessel::kind::j, 1>(x);
}

template <class T>
INGOT_FN T y0(T x) {
  return bessel::lowest<bessel::kind::y, 0>(x);
}

template <class T>
INGOT_FN T y1(T x) {
  return bessel::lowest<bessel::kind::y, 1>(x);
}

template <class T>
INGOT_FN T jn(T order, T x) {
  return bessel::any_order<bessel::kind::j>(order, x);
}

template <class T>
INGOT_FN T yn(T order, T x) {
  return bessel::any_order<bessel::kind::y>(order, x);
}

}  // namespace op
}  // namespace ingot::kernel
