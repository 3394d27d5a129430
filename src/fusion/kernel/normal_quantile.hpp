#pragma once

#include "fusion/kernel/real_ops.hpp"

// The normal quantile for the CPU, whose C library has none: Wichura's algorithm AS 241, without branches.
namespace ingot::kernel {

/// Numerator and denominator, highest power first, for the centre, the tail and the far tail.
inline constexpr f64 quantile_coefficients[3][2][8] = {
    {{2.5090809287301226727e+3, 3.3430575583588128105e+4, 6.7265770927008700853e+4, 4.5921953931549871457e+4,
      1.3731693765509461125e+4, 1.9715909503065514427e+3, 1.3314166789178437745e+2, 3.3871328727963666080e+0},
     {5.2264952788528545610e+3, 2.8729085735721942674e+4, 3.9307895800092710610e+4, 2.1213794301586595867e+4,
      5.3941960214247511077e+3, 6.8718700749205790830e+2, 4.2313330701600911252e+1, 1.0}},
    {{7.74545014278341407640e-4, 2.27238449892691845833e-2, 2.41780725177450611770e-1,
      1.27045825245236838258e+0, 3.64784832476320460504e+0, 5.76949722146069140550e+0,
      4.63033784615654529590e+0, 1.42343711074968357734e+0},
     {1.05075007164441684324e-9, 5.47593808499534494600e-4, 1.51986665636164571966e-2,
      1.48103976427480074590e-1, 6.89767334985100004550e-1, 1.67638483018380384940e+0,
      2.05319162663775882187e+0, 1.0}},
    {{2.01033439929228813265e-7, 2.71155556874348757815e-5, 1.24266094738807843860e-3,
      2.65321895265761230930e-2, 2.96560571828504891230e-1, 1.78482653991729133580e+0,
      5.46378491116411436990e+0, 6.65790464350110377720e+0},
     {2.04426310338993978564e-15, 1.42151175831644588870e-7, 1.84631831751005468180e-5,
      7.86869131145613259100e-4, 1.48753612908506148525e-2, 1.36929880922735805310e-1,
      5.99832206555887937690e-1, 1.0}}};

template <class T>
INGOT_FN T quantile_polynomial(int part, T x, bool central, bool far) {
  const auto coefficient = [&](int i) __attribute__((always_inline)) {
    const auto of = [&](int region) { return static_cast<T>(quantile_coefficients[region][part][i]); };
    return select(central, of(0), select(far, of(2), of(1)));
  };
  T sum = coefficient(0);
  INGOT_UNROLL
  for (int i = 1; i < 8; ++i) sum = multiply_add(sum, x, coefficient(i));
  return sum;
}

/// `scale` times the quantile of p. Each of centred = 2p - 1 and tails = 1 - |centred| is read only where it
/// has all its digits.
template <class T>
INGOT_FN T normal_quantile(T centred, T tails, T scale) {
  const bool central = libm::fabs(centred) <= T(0.85);
  const T root = libm::sqrt(T(0.693147180559945309) - libm::log(select(central, T{1}, tails)));
  const bool far = root > 5;
  const T x = select(central, T(0.180625) - centred * centred / 4, root - select(far, T{5}, T(1.6)));
  const T ratio = quantile_polynomial(0, x, central, far) / quantile_polynomial(1, x, central, far) * scale;
  return select(central, centred * (ratio / 2),
                libm::copysign(select(tails == 0, infinity<T>(), ratio), centred));
}

}  // namespace ingot::kernel
