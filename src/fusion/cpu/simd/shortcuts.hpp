#pragma once

#include "fusion/cpu/simd/loop.hpp"
#include "fusion/kernel/elementary_ops.hpp"
#include "fusion/kernel/special_ops.hpp"

// Some definitions call the C library an element at a time. A shortcut is a form that vectorises and covers
// the common arguments. It gives NaN for the rest, which the definition then computes.
namespace ingot::detail::host::INGOT_ISA {

template <opcode Op>
struct shortcut {};

template <class T>
INGOT_FN T only_if(bool holds, T value) {
  return kernel::select(holds, value, kernel::not_a_number<T>());
}

/// With the right quotient one fused multiply-add is exact, and a wrong quotient leaves a rest out of range.
template <class T>
INGOT_FN T truncated_rest(T a, T b) {
  using namespace kernel::libm;
  const T rest = fma(-trunc(fabs(a / b)), fabs(b), fabs(a));
  return only_if((rest >= 0) & (rest < fabs(b)), copysign(rest, a));
}

template <class T>
INGOT_FN T nearest_rest(T a, T b) {
  using namespace kernel::libm;
  const T rest = fma(-rint(a / b), b, a);
  return only_if(2 * fabs(rest) < fabs(b), kernel::select(rest == 0, copysign(T{0}, a), rest));
}

/// Stirling's series for lgamma, which reaches float64's precision from 10 up.
INGOT_FN double stirling(double x) {
  const double w = 1 / (x * x);
  const double tail = -1.0 / 1680 + w * (1.0 / 1188 + w * (-691.0 / 360360 + w * (1.0 / 156)));
  const double series = (1.0 / 12 + w * (-1.0 / 360 + w * (1.0 / 1260 + w * tail))) / x;
  return (x - 0.5) * (kernel::libm::log(x) - 1) + (0.418938533204672741780 + series);
}

/// gamma(x + 6) / gamma(x). From 6 up, Stirling's series is ample for float32.
INGOT_FN double rise_by_six(double x) { return x * (x + 1) * (x + 2) * ((x + 3) * (x + 4) * (x + 5)); }

template <class T>
INGOT_FN T log_gamma(T x) {
  if constexpr (sizeof(T) == 8) {
    return only_if(x >= 10, stirling(kernel::op::maximum(x, 10.0)));
  } else {
    const double positive = kernel::libm::fabs(x);
    const auto value = static_cast<T>(stirling(positive + 6) - kernel::libm::log(rise_by_six(positive)));
    // The difference has too few digits beside the zeros at 1 and 2.
    return only_if((x > 0) & (kernel::libm::fabs(value) > T{0x1p-12}), value);
  }
}

INGOT_FN float gamma_function(float x) {
  const double positive = kernel::libm::fabs(x);
  return only_if(x > 0,
                 static_cast<float>(kernel::libm::exp(stirling(positive + 6)) / rise_by_six(positive)));
}

/// From gamma(1 + t) with |t| <= 1/2, by factors that are all exact.
INGOT_FN double gamma_function(double x) {
  // A Chebyshev fit of (1 / gamma(1 + t) - 1) / t, to 1e-17, from the highest power down.
  constexpr double fit[] = {5.012871942505546e-09,   -2.0089029426546426e-07, 1.1334404156830634e-06,
                            -1.2522789061953959e-06, -2.0134933638703093e-05, 0.00012805062395872252,
                            -0.00021524166605274466, -0.0011651676268270008,  0.007218943246239921,
                            -0.009621971526040088,   -0.04219773455553454,    0.16653861138224896,
                            -0.0420026350340953,     -0.6558780715202536,     0.5772156649015329};
  constexpr int highest = 16;
  const double whole = kernel::libm::rint(x);
  const double t = x - whole;
  double series = 0;
  INGOT_UNROLL
  for (const double coefficient : fit) series = series * t + coefficient;
  double rise = 1;
  INGOT_UNROLL
  for (int k = 1; k < highest; ++k) rise *= kernel::select(k < whole, x - k, 1.0);
  return only_if((x > 0) & (whole <= highest),
                 rise / ((1 + t * series) * kernel::select(whole == 0, t, 1.0)));
}

#ifdef FP_FAST_FMA
/// 2^(exponent log2 |base|) by series in float64, which need no table, where base and result are normal.
INGOT_FN float normal_power(float base, float exponent) {
  using namespace kernel;
  const float size = libm::fabs(base);
  // size = 2^scale m, with m within a factor of sqrt(2) of 1, and log m = 2 atanh(s).
  const i32 scale = (bit_cast<i32>(size) - bit_cast<i32>(0.70710678F)) >> 23;
  const double m = bit_cast<float>(bit_cast<u32>(size) - (static_cast<u32>(scale) << 23));
  const double s = (m - 1) / (m + 1);
  constexpr double ln2 = 0.693147180559945309417;
  double logarithm = 2 / (13 * ln2);
  INGOT_UNROLL
  for (int k = 11; k > 0; k -= 2) logarithm = libm::fma(logarithm, s * s, 2 / (k * ln2));
  const double twos = exponent * libm::fma(logarithm, s, static_cast<double>(scale));
  const double whole = libm::rint(twos);
  const double rest = (twos - whole) * ln2;
  constexpr double factorials[] = {1, 1, 2, 6, 24, 120, 720, 5040, 40320};
  double power = 1 / factorials[8];
  INGOT_UNROLL
  for (int k = 7; k >= 0; --k) power = libm::fma(power, rest, 1 / factorials[k]);

  const auto shift = static_cast<float>(whole);
  const float parity = libm::fabs(libm::within_period(exponent));
  const bool covered = (libm::fabs(shift) < 126) & (size >= 0x1p-126F) & is_finite(size) &
                       ((base > 0) | (parity == 0) | (parity == 1));
  const float value =
      static_cast<float>(power) * power_of_two<float>(static_cast<i32>(select(covered, shift, 0.0F)));
  return only_if(covered, select(parity == 1, libm::copysign(value, base), value));
}
#endif

#define INGOT_SHORTCUT(name, condition, ...)                                                      \
  template <>                                                                                     \
  struct shortcut<opcode::name> {                                                                 \
    template <class T>                                                                            \
    requires(condition) static INGOT_FN T call(T a, [[maybe_unused]] T b) { return __VA_ARGS__; } \
  };

INGOT_SHORTCUT(fmod, kernel::is_float<T>, truncated_rest(a, b))
INGOT_SHORTCUT(remainder, kernel::is_float<T>, kernel::op::floored_rest(truncated_rest(a, b), b))
INGOT_SHORTCUT(floor_divide, kernel::is_float<T>, kernel::op::floored_quotient(a, b, truncated_rest(a, b)))
INGOT_SHORTCUT(ieee_remainder, kernel::is_float<T>, nearest_rest(a, b))
#ifdef FP_FAST_FMA
INGOT_SHORTCUT(pow, (kernel::same<T, float>), normal_power(a, b))
#endif
INGOT_SHORTCUT(lgamma, kernel::is_float<T>, log_gamma(a))
INGOT_SHORTCUT(gamma, kernel::is_float<T>, gamma_function(a))
INGOT_SHORTCUT(j0, kernel::is_float<T>, kernel::bessel::lowest<kernel::bessel::kind::j, 0, true>(a))
INGOT_SHORTCUT(j1, kernel::is_float<T>, kernel::bessel::lowest<kernel::bessel::kind::j, 1, true>(a))
INGOT_SHORTCUT(y0, kernel::is_float<T>, kernel::bessel::lowest<kernel::bessel::kind::y, 0, true>(a))
INGOT_SHORTCUT(y1, kernel::is_float<T>, kernel::bessel::lowest<kernel::bessel::kind::y, 1, true>(a))

/// A group that tries the shortcut on every element, and takes Lane::value for those that it leaves.
template <opcode Op, class Lane, class T>
struct shortcut_group {
  template <int N>
  static INGOT_FN void run(void* out, const void* a, const void* b, const void* c) {
    const void* second = info(Op).arity == 2 ? b : a;
    T values[N];
    int left = 0;
#pragma omp simd reduction(| : left)
    for (int i = 0; i < N; ++i) {
      values[i] = shortcut<Op>::call(element<T>(a, i), element<T>(second, i));
      left |= kernel::is_nan(values[i]) ? 1 : 0;
    }
    for (int i = 0; left != 0 && i < N; ++i) {
      if (kernel::is_nan(values[i])) values[i] = Lane::value(a, b, c, i);
    }
    __builtin_memcpy(out, values, sizeof(values));
  }
};

}  // namespace ingot::detail::host::INGOT_ISA
