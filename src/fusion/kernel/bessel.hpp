#pragma once

#include "fusion/kernel/bessel_fits.hpp"
#include "fusion/kernel/real_ops.hpp"

// Bessel functions of whole order. CUDA's own round the phase of a large argument, which costs up to half of
// the digits, and the C library's do not vectorise.
namespace ingot::kernel::bessel {

/// Each order takes a step, so this bounds an element's time.
inline constexpr int highest_order = 10000;

enum class kind : bool { j, y };

inline constexpr int far_from = 5;

/// Order 0 or 1, for x above 0 and up to far_from.
template <kind Kind, int Order, class T>
INGOT_FN T near(T x) {
  const T t = multiply_add(x, x, T{-12 - 6 * Order});
  // The fit is not exact at zero, where two terms of the series are.
  const T series = (1 - x * x / (4 << Order)) / (1 << Order);
  const T j = select(x < static_cast<T>(sizeof(T) == 4 ? 3e-2 : 2e-4), series, j_fit<Order>(t)) *
              (Order == 0 ? 1 : x);
  if constexpr (Kind == kind::j) return j;
  constexpr auto two_over_pi = static_cast<T>(0.636619772367581343076);
  const T rest = Order == 0 ? y_fit<0>(t) : multiply_add(x, y_fit<1>(t), -two_over_pi / x);
  return multiply_add(two_over_pi * libm::log(x), j, rest);
}

/// What orders 0 and 1 share at a finite x from far_from up.
template <class T>
struct wave {
  T envelope;
  T inverse;
  /// The phase x - pi/4 is never formed. These are its sine and cosine, times sqrt(2), from those of x.
  T sine;
  T cosine;

  static INGOT_FN wave at(T x) {
    T envelope;
    T sine;
    T cosine;
#ifdef __CUDACC__
    if constexpr (sizeof(T) == 4) {
      envelope = ::rsqrtf(x);
      ::sincosf(x, &sine, &cosine);
    } else {
      envelope = ::rsqrt(x);
      ::sincos(x, &sine, &cosine);
    }
#else
    envelope = 1 / libm::sqrt(x);
    sine = libm::sin(x);
    cosine = libm::cos(x);
#endif
    return {envelope, envelope * envelope, sine - cosine, sine + cosine};
  }

  template <kind Kind, int Order>
  INGOT_FN T value() const {
    const T u = multiply_add(inverse, inverse, static_cast<T>(-0.02));
    const T p = p_fit<Order>(u);
    const T q = q_fit<Order>(u) * inverse;
    // Each of a higher order and the second kind turns the phase back by a quarter.
    constexpr int turns = Order + (Kind == kind::y ? 1 : 0);
    const T sum = turns == 1 ? multiply_add(p, sine, q * cosine) : multiply_add(p, cosine, -q * sine);
    return (turns == 2 ? -sum : sum) * envelope;
  }
};

/// Order 0 or 1 of x, given that of |x|, which is read only if x is finite and not zero.
template <kind Kind, int Order, class T>
INGOT_FN T on_whole_line(T x, T of_size) {
  const T value = select(libm::fabs(x) == infinity<T>(), T{0}, of_size);
  if constexpr (Kind == kind::j) return Order == 0 ? value : value * libm::copysign(T{1}, x);
  return select(x > 0, value, select(x == 0, -infinity<T>(), not_a_number<T>()));
}

/// Order 0 or 1. A vector of arguments takes both ways, and one argument only its own.
template <kind Kind, int Order, bool InVector = false, class T>
INGOT_LONG_FN T lowest(T x) {
  const T size = libm::fabs(x);
  const bool is_near = size < far_from;
  const T of_size =
      InVector  ? select(is_near, near<Kind, Order>(size), wave<T>::at(size).template value<Kind, Order>())
      : is_near ? near<Kind, Order>(size)
                : wave<T>::at(size).template value<Kind, Order>();
  return on_whole_line<Kind, Order>(x, of_size);
}

/// By recurrence upward, which is stable for Y, and for J as far as n = x.
template <kind Kind>
INGOT_FN f64 rising(int n, f64 x) {
  f64 before = 0;
  f64 value = 0;
  if (x < far_from) {
    before = near<Kind, 0>(x);
    value = near<Kind, 1>(x);
  } else {
    const auto far = wave<f64>::at(x);
    before = far.value<Kind, 0>();
    value = far.value<Kind, 1>();
  }
  before = on_whole_line<Kind, 0>(x, before);
  if (n == 0) return before;
  value = on_whole_line<Kind, 1>(x, value);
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
