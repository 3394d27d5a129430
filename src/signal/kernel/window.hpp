#pragma once

#include "fusion/kernel/base.hpp"

// A shape gives a window's value for t from 0 at an end to 1/2 in the middle.
namespace ingot::kernel::signal {

/// Hann's, Hamming's and Blackman's windows, as polynomials in (1 - cos 2 pi t) / 2, which then has no
/// cancellation near the ends.
struct cosine_shape {
  f64 constant;
  f64 linear;
  f64 quadratic;

  INGOT_FN f64 operator()(f64 t) const {
    const f64 sine = libm::sin(3.14159265358979323846 * t);
    const f64 raised = sine * sine;
    return constant + raised * (linear + quadratic * raised);
  }
};

/// exp(-x) I0(x), by the power series or the asymptotic one. The terms of both are positive.
INGOT_FN f64 scaled_bessel_i0(f64 x) {
  const bool is_small = x < 25;
  f64 sum = 1;
  f64 term = 1;
  const f64 variable = is_small ? x * x : 1 / x;
  // Unrolled, the divisions are of constants. No x needs more terms.
  INGOT_UNROLL
  for (int k = 1; k < 48; ++k) {
    term *= variable * (is_small ? 0.25 / (k * k) : (2.0 * k - 1) * (2.0 * k - 1) / (8 * k));
    sum += term;
    if (term <= sum * 1e-17) break;
  }
  constexpr f64 inverse_root_two_pi = 0.39894228040143267794;
  return is_small ? sum * libm::exp(-x) : sum / libm::sqrt(x) * inverse_root_two_pi;
}

struct kaiser_shape {
  f64 peak;
  f64 at_peak;

  INGOT_FN f64 operator()(f64 t) const {
    const f64 x = peak * (2 * libm::sqrt(t * (1 - t)));
    const f64 value = libm::exp(x - peak) * scaled_bessel_i0(x) / at_peak;
    // The host rounded at_peak, perhaps not as the device does.
    return x == peak || value > 1 ? 1 : value;
  }
};

/// Writes value i of the first half and its mirror, so that the two have the same bits.
template <class T, class Shape>
struct fill_window {
  static constexpr const char* source = "signal/kernel/window.hpp";

  Shape shape;
  T* values;
  i64 length;
  /// The mirror of the first value, which a periodic window lacks.
  i64 last;

  INGOT_FN void operator()(i64 i) const {
    const auto value = static_cast<T>(shape(static_cast<f64>(i) / static_cast<f64>(last)));
    values[i] = value;
    if (last - i < length) values[last - i] = value;
  }
};

}  // namespace ingot::kernel::signal
