#include "ingot/math.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "fusion/compose.hpp"
#include "fusion/kernel/bessel.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/reduction.hpp"

namespace ingot {

using namespace detail;

namespace {

bool is_exact(dtype type) { return type <= uint64; }

dtype common_type_of(operand& a, operand& b) { return common_type(std::array{&a, &b}); }

/// The real floating-point type that an operation reads this type as.
dtype real_floating(const char* operation, dtype type) {
  if (is_complex(type)) fail<type_error>(operation, "it is not defined for {}", type);
  return is_exact(type) ? result_type(type, float16) : type;
}

/// A row under a public function's name, in a type of that function's choice.
template <class... Operands>
array call_as(const char* operation, opcode op, dtype type, Operands... operands) {
  return make_pending(operation, {op, type, type}, std::array{&operands...});
}

/// A row on a real x and integers, in x's type. It computes in a type that holds any integer that matters.
array with_integers(opcode op, const operand& x, const operand& integers,
                    std::span<operand* const> operands) {
  const char* operation = info(op).name;
  if (!is_exact(type_of(integers))) {
    fail<type_error>(operation, "expected integers, but got {}", type_of(integers));
  }
  const dtype type = real_floating(operation, type_of(x));
  const dtype wide = arithmetic_type(type);
  if (wide == type) return make_pending(operation, {op, type, type}, operands);
  return composed([&] { return make_pending(operation, {op, wide, wide}, operands).astype(type); });
}

array bessel(opcode op, operand& order, array x) {
  if (order.is_number() && std::abs(order.number().real()) > kernel::bessel::highest_order) {
    fail<value_error>(info(op).name, "order {} is further from zero than {}", order.number().real(),
                      kernel::bessel::highest_order);
  }
  operand values(std::move(x));
  return with_integers(op, values, order, std::array{&order, &values});
}

/// The complex type whose parts hold two real operands.
dtype complex_holding(const char* operation, operand& a, operand& b) {
  if (a.is_number() && b.is_number()) fail<type_error>(operation, "at least one operand must be an array");
  return result_type(real_floating(operation, common_type_of(a, b)), complex64);
}

array classify(opcode op, array x, bool for_integers) {
  return is_exact(x.dtype()) ? full(x.shape(), for_integers, boolean, x.device()) : call(op, std::move(x));
}

array to_whole(opcode op, array x) { return is_exact(x.dtype()) ? +std::move(x) : call(op, std::move(x)); }

/// To the nearest multiple of 10^digits, ties to even, without leaving the integers.
array round_integers(const array& x, std::int64_t digits) {
  // No integer reaches half of 10^20.
  if (digits >= 20) return zeros(x.shape(), x.dtype(), x.device());
  std::uint64_t step = 1;
  for (int i = 0; i < digits; ++i) step *= 10;
  const array magnitude = where(x < 0, -x.astype(uint64), x.astype(uint64));
  const array below = floor_divide(magnitude, step);
  const array rounded = (below + (magnitude - below * step + (below & 1) > step / 2)) * step;
  return where(x < 0, -rounded, rounded).astype(x.dtype());
}

array round_floats(const array& x, int decimals) {
  const dtype wide = arithmetic_type(x.dtype());
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  const array scaled = decimals > 0 ? x.astype(wide) * scale : x.astype(wide) / scale;
  const array whole = rint(scaled);
  // A product that overflows has no digits to lose, and zero stays zero whatever the scale.
  const array rounded = where(whole == 0, whole, decimals > 0 ? whole / scale : whole * scale);
  return where(isfinite(scaled), rounded.astype(x.dtype()), x);
}

}  // namespace

#define INGOT_UNARY(name) \
  array name(array x) { return call(opcode::name, std::move(x)); }
#define INGOT_BINARY(name) \
  array name(operand a, operand b) { return call(opcode::name, a, b); }

// clang-format off
INGOT_UNARY(rsqrt) INGOT_UNARY(cbrt) INGOT_UNARY(sign) INGOT_UNARY(rint) INGOT_UNARY(proj) INGOT_UNARY(logb)
INGOT_UNARY(sin) INGOT_UNARY(cos) INGOT_UNARY(tan) INGOT_UNARY(asin) INGOT_UNARY(acos) INGOT_UNARY(atan)
INGOT_UNARY(sinpi) INGOT_UNARY(cospi) INGOT_UNARY(tanpi)
INGOT_UNARY(sinh) INGOT_UNARY(cosh) INGOT_UNARY(asinh) INGOT_UNARY(acosh) INGOT_UNARY(atanh)
INGOT_UNARY(exp2) INGOT_UNARY(exp10) INGOT_UNARY(expm1) INGOT_UNARY(log2) INGOT_UNARY(log10) INGOT_UNARY(log1p)
INGOT_UNARY(erfc) INGOT_UNARY(erfinv) INGOT_UNARY(erfcinv) INGOT_UNARY(ndtr) INGOT_UNARY(gamma)
INGOT_UNARY(lgamma) INGOT_UNARY(j0) INGOT_UNARY(j1) INGOT_UNARY(y0) INGOT_UNARY(y1)
INGOT_UNARY(sigmoid) INGOT_UNARY(sigmoid_derivative) INGOT_UNARY(tanh_derivative)
INGOT_BINARY(hypot) INGOT_BINARY(fmod) INGOT_BINARY(ieee_remainder) INGOT_BINARY(fdim)

array ndtri(array p) { return call(opcode::ndtri, std::move(p)); }
// clang-format on
array atan2(operand y, operand x) { return call(opcode::atan2, y, x); }
array copysign(operand magnitude, operand sign) { return call(opcode::copysign, magnitude, sign); }
array fma(operand a, operand b, operand c) { return call(opcode::fma, a, b, c); }
array jn(operand order, array x) { return bessel(opcode::jn, order, std::move(x)); }
array yn(operand order, array x) { return bessel(opcode::yn, order, std::move(x)); }

array ceil(array x) { return to_whole(opcode::ceil, std::move(x)); }
array floor(array x) { return to_whole(opcode::floor, std::move(x)); }
array trunc(array x) { return to_whole(opcode::trunc, std::move(x)); }
array round_away(array x) { return to_whole(opcode::round_away, std::move(x)); }
array nearbyint(array x) { return rint(std::move(x)); }

array isnan(array x) { return classify(opcode::isnan, std::move(x), false); }
array isinf(array x) { return classify(opcode::isinf, std::move(x), false); }
array isfinite(array x) { return classify(opcode::isfinite, std::move(x), true); }
array signbit(array x) {
  return is_exact(x.dtype()) ? std::move(x) < 0 : call(opcode::signbit, std::move(x));
}

array square(array x) {
  const dtype type = x.dtype() == boolean ? int8 : x.dtype();
  operand first(x);
  return call_as("square", opcode::multiply, type, std::move(first), operand(std::move(x)));
}

array reciprocal(array x) { return 1 / std::move(x); }

array pow(operand base, operand exponent) {
  const dtype type = common_type_of(base, exponent);
  if (exponent.is_number() && !base.is_number() && exponent.number().imag() == 0) {
    const double power = exponent.number().real();
    if (power < 0 && is_exact(type)) {
      fail<value_error>("pow", "{} to the power {} is not an integer; convert it with astype()", type, power);
    }
    // One rounding, at a fraction of the cost.
    if (power == 2) return call_as("pow", opcode::multiply, type, base, base);
    if (power == -1) return call_as("pow", opcode::divide, type, operand(1), std::move(base));
    // An odd exponent that the base's type rounded to an even one would lose the result's sign.
    if (is_floating(type) && is_exact(type_of(exponent)) && std::abs(power) > 256) {
      const dtype wide = std::abs(power) > 0x1p24 ? float64 : arithmetic_type(type);
      if (wide != type) {
        return composed([&] { return call_as("pow", opcode::pow, wide, base, exponent).astype(type); });
      }
    }
  }
  return call(opcode::pow, base, exponent);
}

array fmax(operand a, operand b) {
  return call(is_exact(common_type_of(a, b)) ? opcode::maximum : opcode::fmax, a, b);
}

array fmin(operand a, operand b) {
  return call(is_exact(common_type_of(a, b)) ? opcode::minimum : opcode::fmin, a, b);
}

array round(array x, int decimals) {
  if (decimals == 0 || (decimals > 0 && is_exact(x.dtype()))) return to_whole(opcode::rint, std::move(x));
  return composed([&] {
    if (is_exact(x.dtype())) return round_integers(x, -std::int64_t{decimals});
    if (!is_complex(x.dtype())) return round_floats(x, decimals);
    return make_complex(round_floats(real(x), decimals), round_floats(imag(x), decimals));
  });
}

std::pair<array, array> sincos(const array& x) {
  return composed([&] { return std::pair(sin(x), cos(x)); });
}

std::pair<array, array> remquo(operand a, operand b) {
  return composed([&] {
    operand dividend = a;
    operand divisor = b;
    array quotient = call(opcode::remquo, dividend, divisor).astype(int32);
    return std::pair(call(opcode::ieee_remainder, a, b), std::move(quotient));
  });
}

std::pair<array, array> modf(const array& x) {
  return composed([&] {
    const array values = x.astype(real_floating("modf", x.dtype()));
    return std::pair(copysign(where(isinf(values), 0, values - trunc(values)), values), trunc(values));
  });
}

std::pair<array, array> frexp(const array& x) {
  return composed([&] {
    const array values = x.astype(real_floating("frexp", x.dtype()));
    const array power = logb(values);
    array exponent = where(isfinite(power), power + 1, 0).astype(int32);
    return std::pair(ldexp(values, -exponent), exponent);
  });
}

array ldexp(operand x, operand exponent) {
  return with_integers(opcode::ldexp, x, exponent, std::array{&x, &exponent});
}

array isclose(operand a, operand b, const isclose_options& options) {
  if (!(options.rtol >= 0 && options.atol >= 0)) {
    fail<value_error>("isclose", "rtol is {} and atol is {}, but neither may be negative or NaN",
                      options.rtol, options.atol);
  }
  if (a.is_number() && b.is_number()) fail<type_error>("isclose", "at least one operand must be an array");
  const dtype common = common_type_of(a, b);
  const dtype type = is_exact(common) ? float64 : arithmetic_type(common);
  const device place = (a.is_number() ? b : a).values().device();
  const auto read = [&](operand& x) {
    if (!x.is_number()) return x.values().astype(type);
    return full({}, x.number(), is_exact(common) ? type : common, place).astype(type);
  };
  return composed([&] {
    const array x = read(a);
    const array y = read(b);
    const array gap = abs(call_as("isclose", opcode::subtract, type, operand(x), operand(y)));
    // Scaled first, since the modulus of a finite complex number can overflow.
    const array tolerance = options.atol + abs(options.rtol * y);
    const array close = ((gap <= tolerance) & isfinite(x) & isfinite(y)) | (x == y);
    return options.equal_nan ? close | (isnan(x) & isnan(y)) : close;
  });
}

bool allclose(operand a, operand b, const isclose_options& options) {
  return all(isclose(std::move(a), std::move(b), options)).item<bool>();
}

array make_complex(operand real, operand imag) {
  const dtype type = complex_holding("make_complex", real, imag);
  return make_pending("make_complex", {opcode::from_parts, real_type(type), type}, std::array{&real, &imag});
}

array polar(operand magnitude, operand angle) {
  const dtype type = real_type(complex_holding("polar", magnitude, angle));
  return composed([&] {
    const array turn = angle.is_number() ? full({}, angle.number(), type, magnitude.values().device())
                                         : angle.values().astype(type);
    return make_complex(call_as("polar", opcode::multiply, type, magnitude, operand(cos(turn))),
                        call_as("polar", opcode::multiply, type, magnitude, operand(sin(turn))));
  });
}

array angle(const array& x) {
  return composed([&] { return atan2(imag(x), real(x)); });
}

array relu(array x) {
  real_floating("relu", x.dtype());
  return maximum(std::move(x), false);
}

array relu_derivative(const array& x) {
  real_floating("relu_derivative", x.dtype());
  return composed([&] { return where(isnan(x), x, x > 0); });
}

array binarize(array x, operand threshold) {
  const dtype type = x.dtype();
  real_floating("binarize", type);
  return composed([&] { return (std::move(x) > std::move(threshold)).astype(type); });
}

}  // namespace ingot
