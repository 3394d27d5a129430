#pragma once

#include "fusion/kernel/real_ops.hpp"

// Bessel functions of whole order. CUDA's own round the phase of a large argument, which costs up to half of
// the digits, and its float64 ones lose three below 20, so the C library serves only at small arguments.
namespace ingot::kernel::bessel {

/// Each order takes a step, so this bounds an element's time.
inline constexpr int highest_order = 10000;

enum class kind : bool { j, y };

template <class T>
INGOT_FN bool is_far(T x) {
  return (libm::fabs(x) >= (sizeof(T) == 4 ? 9 : 20)) & is_finite(x);
}

/// The ratio of coefficient k of Hankel's expansion to the one before.
template <int Order>
INGOT_FN f64 hankel_ratio(int k) {
  return (4 * Order - (2 * k - 1) * (2 * k - 1)) / (8.0 * k);
}

/// Order 0 or 1, where is_far(x), by Hankel's expansion.
template <kind Kind, int Order, class T>
INGOT_FN T far(T x) {
  const T distance = Kind == kind::j ? libm::fabs(x) : x;
  const T inverse = 1 / distance;
  const T square = inverse * inverse;
  T p = 1;
  T q = 1;
  INGOT_UNROLL
  for (int k = sizeof(T) == 4 ? 12 : 24; k > 0; k -= 2) {
    p = 1 - static_cast<T>(hankel_ratio<Order>(k - 1) * hankel_ratio<Order>(k)) * square * p;
    q = 1 - static_cast<T>(hankel_ratio<Order>(k) * hankel_ratio<Order>(k + 1)) * square * q;
  }
  q *= static_cast<T>(hankel_ratio<Order>(1)) * inverse;
  // The phase x - pi/4 - Order pi/2 is never formed: its sine and cosine come from those of x.
  const T sum = libm::sin(distance) + libm::cos(distance);
  const T difference = libm::sin(distance) - libm::cos(distance);
  const T cosine = Order == 0 ? sum : difference;
  const T sine = Order == 0 ? difference : -sum;
  const T wave = Kind == kind::j ? p * cosine - q * sine : p * sine + q * cosine;
  constexpr auto height = static_cast<T>(0.564189583547756286948);
  return wave * (Order == 1 ? libm::copysign(height, x) : height) / libm::sqrt(distance);
}

/// Order 0 or 1 for x from 2 to 20, by Miller's recurrence downward and Neumann's series for Y.
template <kind Kind, int Order>
INGOT_FN f64 middle(f64 x) {
  // 2 / x in two parts: rounded once for every step, it would shift the phase.
  const f64 high = 2 / x;
  const f64 low = libm::fma(-high, x, 2.0) / x;
  f64 odd = 0;
  f64 even = 1;
  f64 evens = 0;
  f64 series = 0;
  INGOT_UNROLL
  for (int k = 28; k > 0; --k) {
    const f64 lower = libm::fma(libm::fma(2.0 * k, high, 2 * k * low), even, -odd);
    evens += even;
    series += (Order == 0 ? -2 * even : lower - odd) * ((k % 2 == 0 ? 1.0 : -1.0) / k);
    odd = lower;
    even = libm::fma(libm::fma(2.0 * k - 1, high, (2 * k - 1) * low), odd, -even);
  }
  const f64 j = Order == 0 ? even : odd;
  const f64 total = even + 2 * evens;
  if constexpr (Kind == kind::j) return j / total;
  constexpr f64 euler_gamma = 0.577215664901532860607;
  constexpr f64 two_over_pi = 0.636619772367581343076;
  return two_over_pi * (libm::fma(libm::log(x / 2) + euler_gamma, j, series) - Order * even / x) / total;
}

// clang-format off
INGOT_LIBM_1(j0) INGOT_LIBM_1(j1) INGOT_LIBM_1(y0) INGOT_LIBM_1(y1)

template <kind Kind, int Order, class T>
INGOT_LONG_FN T lowest(T x) {
  // clang-format on
  if (is_far(x)) return far<Kind, Order>(x);
#ifdef __CUDACC__
  if constexpr (same<T, f64>) {
    const f64 distance = Kind == kind::j ? libm::fabs(x) : x;
    if (distance >= 2 && is_finite(x)) return middle<Kind, Order>(distance) * (Order == 1 && x < 0 ? -1 : 1);
  }
#endif
  if constexpr (Kind == kind::j) {
    return Order == 0 ? j0(x) : j1(x);
  } else {
    return x == 0 ? -infinity<T>() : (Order == 0 ? y0(x) : y1(x));
  }
}

/// By recurrence upward, which is stable for Y, and for J as far as n = x.
template <kind Kind>
INGOT_FN f64 rising(int n, f64 x) {
  f64 before = lowest<Kind, 0>(x);
  if (n == 0) return before;
  f64 value = lowest<Kind, 1>(x);
  for (int k = 1; k < n && is_finite(value); ++k) {
    const f64 next = libm::fma(2 * k / x, value, -before);
    before = value;
    value = next;
  }
  return value;
}

/// Past n = x, each J(k) / J(k - 1) comes from a continued fraction, begun where its start no longer shows.
INGOT_FN f64 first_kind(int n, f64 x) {
  if (!(x < n)) return rising<kind::j>(n, x);
  const auto turn = static_cast<int>(x);
  f64 ratio = 0;
  f64 product = 1;
  for (int k = n + 12 + 4 * static_cast<int>(libm::sqrt(x) + 1); k > turn; --k) {
    ratio = x / libm::fma(-x, ratio, 2.0 * k);
    if (k <= n) product *= ratio;
  }
  return product * rising<kind::j>(turn, x);
}

template <kind Kind, class T>
INGOT_LONG_FN T any_order(T order, T x) {
  if (!(libm::fabs(order) <= highest_order)) return not_a_number<T>();
  const auto n = static_cast<int>(libm::fabs(order));
  const auto value = static_cast<T>(Kind == kind::j ? first_kind(n, libm::fabs(x)) : rising<Kind>(n, x));
  return n % 2 != 0 && (order < 0) != (x < 0) ? -value : value;
}

}  // namespace ingot::kernel::bessel
