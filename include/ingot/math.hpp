#pragma once

#include <utility>

#include "ingot/array.hpp"
#include "ingot/elementwise.hpp"

// The math library. All of it broadcasts and fuses. Where a result is not whole, integers are read as the
// narrowest floating-point type that holds them, as in NumPy. sqrt, exp, log, erf, tanh, remainder, real,
// imag and conj are in elementwise.hpp.
namespace ingot {

/// a * b + c, rounded once in float32 and float64.
INGOT_API array fma(operand a, operand b, operand c);
INGOT_API array square(array x);
/// 1 / x: integers give float64.
INGOT_API array reciprocal(array x);
/// 1 / sqrt(x).
INGOT_API array rsqrt(array x);
INGOT_API array cbrt(array x);
INGOT_API array hypot(operand a, operand b);
/// -1, 0, 1 or NaN; x / |x| for complex x.
INGOT_API array sign(array x);
/// Integer powers wrap. A negative integer exponent of an integer throws value_error if it is a C++ number;
/// in an array it gives the power truncated, and 0 for a base of 0.
INGOT_API array pow(operand base, operand exponent);

INGOT_API array sin(array x);
INGOT_API array cos(array x);
INGOT_API array tan(array x);
INGOT_API array asin(array x);
INGOT_API array acos(array x);
INGOT_API array atan(array x);
INGOT_API array atan2(operand y, operand x);
/// The sine, then the cosine. eval(sine, cosine) computes both in one kernel.
INGOT_API std::pair<array, array> sincos(const array& x);
/// sin(pi x), with no rounding of pi x: exact at whole and half-whole x.
INGOT_API array sinpi(array x);
INGOT_API array cospi(array x);
INGOT_API array tanpi(array x);

INGOT_API array sinh(array x);
INGOT_API array cosh(array x);
INGOT_API array asinh(array x);
INGOT_API array acosh(array x);
INGOT_API array atanh(array x);

INGOT_API array exp2(array x);
INGOT_API array exp10(array x);
INGOT_API array expm1(array x);
INGOT_API array log2(array x);
INGOT_API array log10(array x);
INGOT_API array log1p(array x);
/// floor(log2(|x|)), exactly.
INGOT_API array logb(array x);

INGOT_API array erfc(array x);
INGOT_API array erfinv(array x);
INGOT_API array erfcinv(array x);
/// The standard normal distribution function, and its inverse.
INGOT_API array ndtr(array x);
INGOT_API array ndtri(array p);
INGOT_API array gamma(array x);
/// log(|gamma(x)|).
INGOT_API array lgamma(array x);

/// Bessel functions of the first (j) and second (y) kind, in x's type. Orders are integers within 10,000 of
/// zero: one beyond throws value_error if it is a C++ number, and gives NaN in an array.
INGOT_API array j0(array x);
INGOT_API array j1(array x);
INGOT_API array jn(operand order, array x);
INGOT_API array y0(array x);
INGOT_API array y1(array x);
INGOT_API array yn(operand order, array x);

/// ceil, floor, trunc, round and round_away keep an integer type.
INGOT_API array ceil(array x);
INGOT_API array floor(array x);
INGOT_API array trunc(array x);
/// To the nearest whole number, ties to even. The two are the same.
INGOT_API array rint(array x);
INGOT_API array nearbyint(array x);
/// To a number of decimal places, which may be negative; ties to even.
INGOT_API array round(array x, int decimals = 0);
/// To the nearest whole number, ties away from zero: C's round.
INGOT_API array round_away(array x);

/// What truncated division leaves, with the sign of a. An integer divided by zero leaves 0.
INGOT_API array fmod(operand a, operand b);
/// What division to the nearest whole number leaves: C's remainder.
INGOT_API array ieee_remainder(operand a, operand b);
/// ieee_remainder, then an int32 with the sign and the last three bits of its quotient.
INGOT_API std::pair<array, array> remquo(operand a, operand b);
/// The fraction, then the whole part, both with the sign of x.
INGOT_API std::pair<array, array> modf(const array& x);
/// A mantissa of magnitude in [0.5, 1), then an int32 exponent of 2. Zero, infinity and NaN have exponent 0.
INGOT_API std::pair<array, array> frexp(const array& x);
/// x times 2 to an integer exponent, in x's type.
INGOT_API array ldexp(operand x, operand exponent);

/// The larger, or the smaller, of each pair; NaN only if both are NaN.
INGOT_API array fmax(operand a, operand b);
INGOT_API array fmin(operand a, operand b);
/// a - b where that is positive, else 0.
INGOT_API array fdim(operand a, operand b);
INGOT_API array copysign(operand magnitude, operand sign);
INGOT_API array signbit(array x);
INGOT_API array isnan(array x);
INGOT_API array isinf(array x);
INGOT_API array isfinite(array x);

struct isclose_options {
  double rtol = 1e-5;
  double atol = 1e-8;
  bool equal_nan = false;
};

/// |a - b| <= atol + rtol |b|. An infinity is close only to itself.
INGOT_API array isclose(operand a, operand b, const isclose_options& options = {});
/// Whether every pair is close. It waits for the device.
INGOT_API bool allclose(operand a, operand b, const isclose_options& options = {});

/// real + i imag, in which neither part can spoil the other. It is complex64 where float32 holds both.
INGOT_API array make_complex(operand real, operand imag);
/// magnitude * exp(i angle), with the same types.
INGOT_API array polar(operand magnitude, operand angle);
/// The argument, from -pi to pi.
INGOT_API array angle(const array& x);
/// The projection on the Riemann sphere: every infinity becomes +infinity.
INGOT_API array proj(array x);

/// 1 / (1 + exp(-x)).
INGOT_API array sigmoid(array x);
/// maximum(x, 0).
INGOT_API array relu(array x);
/// Each derivative takes the function's input x, not its output. relu's is 0 at 0.
INGOT_API array sigmoid_derivative(array x);
INGOT_API array relu_derivative(const array& x);
INGOT_API array tanh_derivative(array x);
/// 1 where x is above the threshold, else 0, in x's type.
INGOT_API array binarize(array x, operand threshold = 0);

}  // namespace ingot
