#include "math/functions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ingot/math.hpp"

// The truth is the C library's long double function, which has 11 bits more than float64 and shares no code
// with the vector and GPU functions under test.
namespace ingot_test {
namespace {

using std::numbers::pi;
constexpr real long_pi = std::numbers::pi_v<real>;
constexpr real erf_slope = 2 * std::numbers::inv_sqrtpi_v<real>;

real sin_pi(real x) {
  const real rest = std::remainder(x, 1.0L);
  if (rest == 0) return std::copysign(0.0L, x);
  return std::sin(long_pi * rest) * (std::fmod(x - rest, 2.0L) == 0 ? 1 : -1);
}

real cos_pi(real x) { return sin_pi(0.5L - std::abs(std::remainder(x, 2.0L))); }

real inverse_erfc(real y);

real inverse_erf(real y) {
  if (!(std::abs(y) <= 0.5)) return std::copysign(inverse_erfc(1 - std::abs(y)), y);
  real x = y;
  for (int i = 0; i < 6 && y != 0; ++i) x -= (std::erf(x) - y) * std::exp(x * x) / erf_slope;
  return x;
}

real inverse_erfc(real y) {
  if (!(y >= 0 && y <= 2)) return quiet_nan;
  if (y >= 0.5) return y <= 1.5 ? inverse_erf(1 - y) : -inverse_erfc(2 - y);
  if (y == 0) return infinity;
  // Newton's method on the logarithm, which is nearly a parabola.
  real x = std::sqrt(-std::log(y));
  for (int i = 0; i < 7; ++i) {
    const real value = std::erfc(x);
    x += std::log(value / y) * value * std::exp(x * x) / erf_slope;
  }
  return x;
}

real normal_cdf(real x) {
  const real z = -x / std::numbers::sqrt2_v<real>;
  if (!(z > 1 && z < 100)) return std::erfc(z) / 2;
  // Here even long double's rounding of z would show. 2 z^2 should be x^2.
  const real excess = (std::fma(2 * z, z, -(x * x)) - std::fma(x, x, -(x * x))) / (4 * z);
  return (std::erfc(z) + excess * erf_slope * std::exp(-z * z)) / 2;
}

real log_gamma(real x) {
  int sign = 0;
  return lgammal_r(x, &sign);
}

/// Below zero, lgamma is a difference of terms of this size.
real reflected_term(real x) { return x < 0 ? std::clamp(log_gamma(1 - x), 1.0L, 64.0L) : 0; }

/// The height of a Bessel function's waves, which begin past its order.
template <int Order>
real envelope(real x) {
  return std::abs(x) > Order + 0.5 ? std::sqrt(2 / (long_pi * std::abs(x))) : 0;
}

number exp_less_one(number z) {
  return std::abs(z.real()) < 1 ? 2.0L * std::exp(z / 2.0L) * std::sinh(z / 2.0L) : std::exp(z) - 1.0L;
}

number log_of_one_plus(number z) {
  return std::abs(z) < 0.5 ? 2.0L * std::atanh(z / (2.0L + z)) : std::log(1.0L + z);
}

#define CALL(...) [](const ig::array& a, [[maybe_unused]] const ig::array& b) { return __VA_ARGS__; }
#define TRUTH(Type, ...) [](Type a, [[maybe_unused]] Type b) -> Type { return __VA_ARGS__; }
#define UNARY(name, truth, ...) \
  { #name, 1, CALL(ig::name(a)), TRUTH(real, truth), __VA_ARGS__ }
#define BINARY(name, truth, ...) \
  { #name, 2, CALL(ig::name(a, b)), TRUTH(real, truth), __VA_ARGS__ }
#define COMPLEX(name, truth, ...) \
  { #name, 1, CALL(ig::name(a)), TRUTH(number, truth), __VA_ARGS__ }

// clang-format off
constexpr math_function real_table[] = {
    UNARY(square, a * a, {-10, 10}, 0.5),
    UNARY(reciprocal, 1 / a, {-10, 10}, 0.5),
    UNARY(sqrt, std::sqrt(a), {0, 100}, 0.5),
    UNARY(rsqrt, 1 / std::sqrt(a), {0, 100}, 2),
    UNARY(cbrt, std::cbrt(a), {-100, 100}, 4),
    BINARY(hypot, std::hypot(a, b), {-10, 10}, 4),
    BINARY(pow, std::pow(a, b), {0, 8}, 4),
    UNARY(sin, std::sin(a), {-pi, pi}, 4),
    UNARY(cos, std::cos(a), {-pi, pi}, 4),
    UNARY(tan, std::tan(a), {-pi, pi}, 4),
    UNARY(asin, std::asin(a), {-1, 1}, 4),
    UNARY(acos, std::acos(a), {-1, 1}, 4),
    UNARY(atan, std::atan(a), {-10, 10}, 4),
    BINARY(atan2, std::atan2(a, b), {-10, 10}, 4),
    UNARY(sinpi, sin_pi(a), {-4, 4}, 4),
    UNARY(cospi, cos_pi(a), {-4, 4}, 4),
    UNARY(tanpi, sin_pi(a) / cos_pi(a), {-4, 4}, 6),
    UNARY(sinh, std::sinh(a), {-10, 10}, 4),
    UNARY(cosh, std::cosh(a), {-10, 10}, 4),
    UNARY(tanh, std::tanh(a), {-10, 10}, 4),
    UNARY(asinh, std::asinh(a), {-10, 10}, 4),
    UNARY(acosh, std::acosh(a), {1, 10}, 4),
    UNARY(atanh, std::atanh(a), {-1, 1}, 4),
    UNARY(exp, std::exp(a), {-10, 10}, 4),
    UNARY(exp2, std::exp2(a), {-10, 10}, 4),
    UNARY(exp10, exp10l(a), {-10, 10}, 4),
    UNARY(expm1, std::expm1(a), {-10, 10}, 4),
    UNARY(log, std::log(a), {0, 10}, 4),
    UNARY(log2, std::log2(a), {0, 10}, 4),
    UNARY(log10, std::log10(a), {0, 10}, 4),
    UNARY(log1p, std::log1p(a), {-1, 10}, 4),
    UNARY(erf, std::erf(a), {-6, 6}, 5),
    UNARY(erfc, std::erfc(a), {-6, 28}, 5),
    UNARY(erfinv, inverse_erf(a), {-1, 1}, 8),
    UNARY(erfcinv, inverse_erfc(a), {0, 2}, 8),
    UNARY(ndtr, normal_cdf(a), {-39, 9}, 6),
    UNARY(ndtri, -std::numbers::sqrt2_v<real> * inverse_erfc(2 * a), {0, 1}, 8, nullptr, false),
    UNARY(gamma, std::tgamma(a), {-36, 36}, 10),
    UNARY(lgamma, log_gamma(a), {-12, 36}, 8, reflected_term),
    UNARY(j0, j0l(a), {0, 40}, 16, envelope<0>, false),
    UNARY(j1, j1l(a), {0, 40}, 16, envelope<1>, false),
    UNARY(y0, y0l(a), {0, 40}, 16, envelope<0>, false),
    UNARY(y1, y1l(a), {0, 40}, 16, envelope<0>, false),
    {"jn(2)", 1, CALL(ig::jn(2, a)), TRUTH(real, jnl(2, a)), {0, 60}, 24, envelope<2>, false},
    {"jn(20)", 1, CALL(ig::jn(20, a)), TRUTH(real, jnl(20, a)), {0, 60}, 48, envelope<20>, false},
    {"yn(2)", 1, CALL(ig::yn(2, a)), TRUTH(real, ynl(2, a)), {0, 60}, 24, envelope<2>, false},
    {"yn(20)", 1, CALL(ig::yn(20, a)), TRUTH(real, ynl(20, a)), {0, 60}, 48, envelope<20>, false},
    UNARY(sigmoid, 1 / (1 + std::exp(-a)), {-20, 20}, 6),
    UNARY(sigmoid_derivative, std::pow(2 * std::cosh(a / 2), -2), {-20, 20}, 6),
    UNARY(tanh_derivative, std::pow(std::cosh(a), -2), {-10, 10}, 6),
    BINARY(fdim, std::fdim(a, b), {-10, 10}, 0.5),
    UNARY(sign, std::isnan(a) ? a : (a > 0) - (a < 0), {-4, 4}, 0),
    UNARY(logb, std::logb(a), {-100, 100}, 0),
    UNARY(ceil, std::ceil(a), {-100, 100}, 0),
    UNARY(floor, std::floor(a), {-100, 100}, 0),
    UNARY(trunc, std::trunc(a), {-100, 100}, 0),
    UNARY(rint, std::rint(a), {-100, 100}, 0),
    UNARY(nearbyint, std::nearbyint(a), {-100, 100}, 0),
    UNARY(round, std::rint(a), {-100, 100}, 0),
    UNARY(round_away, std::round(a), {-100, 100}, 0),
    BINARY(fmod, std::fmod(a, b), {-100, 100}, 0),
    BINARY(ieee_remainder, std::remainder(a, b), {-100, 100}, 0),
    BINARY(copysign, std::copysign(a, b), {-4, 4}, 0),
    BINARY(fmin, std::fmin(a, b), {-4, 4}, 0, nullptr, false),
    BINARY(fmax, std::fmax(a, b), {-4, 4}, 0, nullptr, false),
    UNARY(relu, a <= 0 ? 0 : a, {-4, 4}, 0),
    UNARY(relu_derivative, std::isnan(a) ? a : a > 0, {-4, 4}, 0),
    UNARY(binarize, a > 0, {-4, 4}, 0),
    UNARY(angle, std::atan2(0.0L, a), {-4, 4}, 1),
};

constexpr complex_function complex_table[] = {
    COMPLEX(sqrt, std::sqrt(a), 4),
    COMPLEX(rsqrt, 1.0L / std::sqrt(a), 6),
    COMPLEX(sign, a == 0.0L ? a : a / std::abs(a), 4),
    COMPLEX(abs, std::abs(a), 4),
    COMPLEX(angle, std::arg(a), 4),
    {"pow", 2, CALL(ig::pow(a, b)), TRUTH(number, std::pow(a, b)), 64, true},
    COMPLEX(sin, std::sin(a), 8),
    COMPLEX(cos, std::cos(a), 8),
    COMPLEX(tan, std::tan(a), 8),
    COMPLEX(asin, std::asin(a), 8),
    COMPLEX(acos, std::acos(a), 8),
    COMPLEX(atan, std::atan(a), 8),
    COMPLEX(sinh, std::sinh(a), 8),
    COMPLEX(cosh, std::cosh(a), 8),
    COMPLEX(tanh, std::tanh(a), 8),
    COMPLEX(asinh, std::asinh(a), 8),
    COMPLEX(acosh, std::acosh(a), 8),
    COMPLEX(atanh, std::atanh(a), 8),
    COMPLEX(exp, std::exp(a), 8),
    COMPLEX(exp2, std::pow(2.0L, a), 8, true),
    COMPLEX(exp10, std::pow(10.0L, a), 24, true),
    COMPLEX(expm1, exp_less_one(a), 8),
    COMPLEX(log, std::log(a), 6),
    COMPLEX(log2, std::log(a) / std::numbers::ln2_v<real>, 6),
    COMPLEX(log10, std::log10(a), 6),
    COMPLEX(log1p, log_of_one_plus(a), 6),
};
// clang-format on

}  // namespace

std::span<const math_function> real_functions() { return real_table; }
std::span<const complex_function> complex_functions() { return complex_table; }

}  // namespace ingot_test
