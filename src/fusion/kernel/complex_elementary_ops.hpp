#pragma once

#include "fusion/kernel/complex_ops.hpp"
#include "fusion/kernel/elementary_ops.hpp"

// The elementary rows for complex numbers. Branch cuts follow C, by the sign of zero.
namespace ingot::kernel::op {

template <class T>
INGOT_FN complex<T> times_i(complex<T> z) {
  return {-z.im, z.re};
}

template <class T>
INGOT_FN complex<T> over_i(complex<T> z) {
  return {z.im, -z.re};
}

template <class T>
INGOT_FN complex<T> scaled(complex<T> z, T factor) {
  return {z.re * factor, z.im * factor};
}

template <class T>
inline constexpr T ln2 = static_cast<T>(0.693147180559945309417);
template <class T>
inline constexpr T ln10 = static_cast<T>(2.30258509299404568402);
/// Beside the square of this, 1 is lost in either precision.
template <class T>
inline constexpr T huge = T{0x1p30};

template <class T>
INGOT_FN bool isnan(complex<T> z) {
  return isnan(z.re) | isnan(z.im);
}

template <class T>
INGOT_FN bool isinf(complex<T> z) {
  return isinf(z.re) | isinf(z.im);
}

template <class T>
INGOT_FN bool isfinite(complex<T> z) {
  return isfinite(z.re) & isfinite(z.im);
}

template <class T>
INGOT_FN bool is_huge(complex<T> z) {
  return (abs(z.re) > huge<T>) | (abs(z.im) > huge<T>);
}

template <class T>
INGOT_FN complex<T> fma(complex<T> a, complex<T> b, complex<T> c) {
  return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
}

template <class T>
INGOT_FN complex<T> rint(complex<T> z) {
  return {rint(z.re), rint(z.im)};
}

template <class T>
INGOT_FN complex<T> proj(complex<T> z) {
  return select(isinf(z), complex<T>{infinity<T>(), copysign(T{0}, z.im)}, z);
}

template <class T>
INGOT_FN complex<T> sign(complex<T> z) {
  const bool on_axis = ((z.re == 0) & (z.im == 0)) | (isinf(z.re) != isinf(z.im));
  const complex<T> unit = {select(isinf(z.re), sign(z.re), T{0}), select(isinf(z.im), sign(z.im), T{0})};
  const complex<T> safe = scaled(z, safe_scale(z));
  const T modulus = abs(safe);
  return {select(on_axis, unit.re, safe.re / modulus), select(on_axis, unit.im, safe.im / modulus)};
}

template <class T>
INGOT_FN complex<T> rsqrt(complex<T> z) {
  const complex<T> root = sqrt(z);
  const T modulus = abs(root);
  const bool zero = modulus == 0;
  return {select(zero, infinity<T>(), select(isinf(z), T{0}, root.re / modulus / modulus)),
          -select(zero | isinf(z), copysign(T{0}, z.im), root.im / modulus / modulus)};
}

template <class T>
INGOT_LONG_FN complex<T> pow(complex<T> base, complex<T> exponent) {
  if (exponent.im == 0 && abs(exponent.re) <= 100 && exponent.re == trunc(exponent.re)) {
    // Products keep whole results whole, as in NumPy.
    if (exponent.re == 0) return {1, 0};
    if (exponent.re < 0) base = divide(complex<T>{1, 0}, base);
    auto rest = static_cast<int>(abs(exponent.re));
    for (; rest % 2 == 0; rest /= 2) base = multiply(base, base);
    complex<T> result = base;
    while ((rest /= 2) != 0) {
      base = multiply(base, base);
      if (rest % 2 != 0) result = multiply(result, base);
    }
    return result;
  }
  if (base.re == 0 && base.im == 0 && exponent.re > 0) return {0, 0};
  return exp(multiply(exponent, log(base)));
}

/// b^z, given log(b) and b^(z.re / 2). In two factors, a part in range survives a modulus that is not.
template <class T>
INGOT_FN complex<T> real_base_power(complex<T> z, T log_base, T root) {
  if (root == 0) return {0, 0};
  const T angle = z.im * log_base;
  return {cos(angle) * root * root, sin(angle) * root * root};
}

template <class T>
INGOT_FN complex<T> exp2(complex<T> z) {
  return z.im == 0 ? complex<T>{exp2(z.re), z.im} : real_base_power(z, ln2<T>, exp2(z.re / 2));
}

template <class T>
INGOT_FN complex<T> exp10(complex<T> z) {
  return z.im == 0 ? complex<T>{exp10(z.re), z.im} : real_base_power(z, ln10<T>, exp10(z.re / 2));
}

template <class T>
INGOT_FN complex<T> expm1(complex<T> z) {
  const complex<T> power = exp(z);
  const T half_sine = sin(z.im / 2);
  return {select(abs(z.re) < 1, expm1(z.re) * cos(z.im) - 2 * half_sine * half_sine, power.re - 1), power.im};
}

template <class T>
INGOT_FN complex<T> log2(complex<T> z) {
  const complex<T> natural = log(z);
  return {natural.re / ln2<T>, natural.im / ln2<T>};
}

template <class T>
INGOT_FN complex<T> log10(complex<T> z) {
  const complex<T> natural = log(z);
  return {natural.re / ln10<T>, natural.im / ln10<T>};
}

template <class T>
INGOT_FN complex<T> log1p(complex<T> z) {
  const complex<T> plain = log(complex<T>{1 + z.re, z.im});
  const T excess = fma(z.im, z.im, fma(z.re, z.re, 2 * z.re));
  return {select((abs(z.re) < T{0.5}) & (abs(z.im) < 1), log1p(excess) / 2, plain.re), plain.im};
}

/// {f(z.re) cos(z.im), g(z.re) sin(z.im)}, where f and g are cosh and sinh if Even, else the reverse.
template <bool Even, class T>
INGOT_FN complex<T> hyperbolic(complex<T> z) {
  const bool large = abs(z.re) > 44;
  const T second = exp(select(large, abs(z.re) / 2, T{0}));
  const T moderate = select(large, T{0}, z.re);
  const T even = select(large, second / 2, cosh(moderate));
  const T odd = select(large, copysign(even, z.re), sinh(moderate));
  const T f = Even ? even : odd;
  const T g = Even ? odd : even;
  // A zero or an infinity keeps its size whatever it is multiplied by, as in C.
  const bool keeps_re = (isinf(z.re) | (f == 0)) & !isfinite(z.im);
  const bool zero_im = (z.im == 0) | (g == 0);
  const T sine = sin(z.im);
  return {select(keeps_re, f, cos(z.im) * f * second),
          select(zero_im, copysign(T{0}, sine) * copysign(T{1}, g), sine * g * second)};
}

template <class T>
INGOT_FN complex<T> sinh(complex<T> z) {
  return hyperbolic<false>(z);
}

template <class T>
INGOT_FN complex<T> cosh(complex<T> z) {
  return hyperbolic<true>(z);
}

template <class T>
INGOT_FN complex<T> sin(complex<T> z) {
  return over_i(sinh(times_i(z)));
}

template <class T>
INGOT_FN complex<T> cos(complex<T> z) {
  return cosh(times_i(z));
}

template <class T>
INGOT_FN complex<T> tan(complex<T> z) {
  return over_i(tanh(times_i(z)));
}

/// The parts of Kahan's asin and acos. Products of sqrt(1 - z) and sqrt(1 + z) neither cancel nor cross a
/// cut.
template <class T>
struct arc {
  complex<T> below;
  complex<T> above;
  /// The imaginary part of asin(z).
  T height;
};

template <class T>
INGOT_FN arc<T> arc_of(complex<T> z) {
  const complex<T> below = sqrt(complex<T>{1 - z.re, -z.im});
  const complex<T> above = sqrt(complex<T>{1 + z.re, z.im});
  const T far = copysign(log(abs(scaled(z, T{0.5}))) + 2 * ln2<T>, z.im);
  return {below, above, select(is_huge(z), far, asinh(below.re * above.im - below.im * above.re))};
}

template <class T>
INGOT_FN complex<T> asin(complex<T> z) {
  const arc<T> parts = arc_of(z);
  const T adjacent = parts.below.re * parts.above.re - parts.below.im * parts.above.im;
  return {select(z.re == 0, z.re, atan2(z.re, select(is_huge(z), abs(z.im), adjacent))), parts.height};
}

template <class T>
INGOT_FN complex<T> acos(complex<T> z) {
  const arc<T> parts = arc_of(z);
  const T angle =
      atan2(select(is_huge(z), abs(z.im), parts.below.re), select(is_huge(z), z.re, parts.above.re));
  return {select(z.re == 0, pi<T> / 2, select(is_huge(z), angle, 2 * angle)), -parts.height};
}

template <class T>
INGOT_FN complex<T> asinh(complex<T> z) {
  return over_i(asin(times_i(z)));
}

template <class T>
INGOT_FN complex<T> acosh(complex<T> z) {
  const complex<T> angle = acos(z);
  return {abs(angle.im), copysign(angle.re, z.im)};
}

template <class T>
INGOT_FN complex<T> atanh(complex<T> z) {
  const T x = abs(z.re);
  const T y = z.im;
  if (isinf(z)) return {copysign(T{0}, z.re), is_nan(y) ? y : copysign(pi<T> / 2, y)};
  if (is_huge(z)) {
    const T half = abs(scaled(z, T{0.5}));
    return {z.re / 4 / half / half, copysign(pi<T> / 2, y) - y / 4 / half / half};
  }
  if (x == 0) return {z.re, atan(y)};
  // Beside the pole, the square of the distance to it would underflow.
  const T re = x == 1 && abs(y) < 1 / huge<T> ? (ln2<T> - log(abs(y))) / 2
                                              : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return {copysign(re, z.re), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <class T>
INGOT_FN complex<T> atan(complex<T> z) {
  return over_i(atanh(times_i(z)));
}

}  // namespace ingot::kernel::op
