#include "fusion/elementwise_table.hpp"

#include "support/test.hpp"

namespace ingot_test {
namespace {

using wide = __int128;
using enum elementwise_rule::result_kind;

wide floor_quotient(wide a, wide b) {
  if (b == 0) return 0;
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

wide shifted_left(wide a, wide count) {
  return count < 0 || count > 63 ? 0 : static_cast<std::uint64_t>(a) << static_cast<int>(count);
}

/// Python's %.
long double real_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Python's //.
long double real_floor_quotient(double a, double b) {
  if (b == 0) return a / b;
  const long double rest = std::fmod(a, b);
  const long double quotient = std::round((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  return quotient == 0 ? std::copysign(0.0, a / b) : quotient;
}

ig::dtype always_float64(ig::dtype /*integer*/) { return ig::float64; }

ig::dtype float_that_holds(ig::dtype integer) {
  if (ig::itemsize(integer) > 2) return ig::float64;
  return ig::itemsize(integer) == 1 ? ig::float16 : ig::float32;
}

#define UNARY(function) \
  .name = #function, .arity = 1, .call = [](const arrays& x) { return ig::function(x[0]); }
#define BINARY(function) \
  .name = #function, .arity = 2, .call = [](const arrays& x) { return ig::function(x[0], x[1]); }
#define FORMULA(In, Out, ...) []([[maybe_unused]] In a, [[maybe_unused]] In b) -> Out { return __VA_ARGS__; }
#define INTEGER(...) .integer = FORMULA(wide, wide, __VA_ARGS__)
#define REAL(...) .real = FORMULA(double, long double, __VA_ARGS__)
#define COMPLEX(...) .complex = FORMULA(number, number, __VA_ARGS__)
#define ORDERED(...) INTEGER(__VA_ARGS__), REAL(__VA_ARGS__)
#define EVERY_KIND(...) ORDERED(__VA_ARGS__), COMPLEX(__VA_ARGS__)
#define TRUTH(x) ((x) != decltype(x){})
#define TRANSCENDENTAL(function) UNARY(function), REAL(std::function(static_cast<long double>(a)))

// Arithmetic on reals is done in double: rounding that again to a narrower type is still correct rounding.
const elementwise_rule rules[] = {
    {BINARY(add), EVERY_KIND(a + b), .complex_epsilons = 1},
    {BINARY(subtract), EVERY_KIND(a - b), .takes_booleans = false, .complex_epsilons = 1},
    {BINARY(multiply), INTEGER(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b)), REAL(a* b),
     COMPLEX(a* b), .complex_epsilons = 3},
    {BINARY(divide), REAL(a / b), COMPLEX(a / b), .integers_become = always_float64, .complex_epsilons = 6},
    {BINARY(floor_divide), .integer = floor_quotient, .real = real_floor_quotient, .takes_booleans = false,
     .real_epsilons = 2},
    {BINARY(remainder), INTEGER(b == 0 ? 0 : a - b * floor_quotient(a, b)), .real = real_remainder,
     .takes_booleans = false},
    {UNARY(negative), EVERY_KIND(-a), .takes_booleans = false},
    {UNARY(positive), EVERY_KIND(a)},
    {UNARY(abs), INTEGER(a < 0 ? -a : a), REAL(std::abs(a)), COMPLEX(std::abs(a)), .result = real,
     .complex_epsilons = 3},

    {BINARY(equal), EVERY_KIND(a == b), .result = boolean},
    {BINARY(not_equal), EVERY_KIND(a != b), .result = boolean},
    {BINARY(less), ORDERED(a < b), .result = boolean},
    {BINARY(less_equal), ORDERED(a <= b), .result = boolean},
    {BINARY(greater), ORDERED(a > b), .result = boolean},
    {BINARY(greater_equal), ORDERED(a >= b), .result = boolean},

    {BINARY(logical_and), EVERY_KIND(TRUTH(a) && TRUTH(b)), .result = boolean},
    {BINARY(logical_or), EVERY_KIND(TRUTH(a) || TRUTH(b)), .result = boolean},
    {BINARY(logical_xor), EVERY_KIND(TRUTH(a) != TRUTH(b)), .result = boolean},
    {UNARY(logical_not), EVERY_KIND(!TRUTH(a)), .result = boolean},

    {BINARY(bitwise_and), INTEGER(a& b)},
    {BINARY(bitwise_or), INTEGER(a | b)},
    {BINARY(bitwise_xor), INTEGER(a ^ b)},
    {UNARY(bitwise_invert), INTEGER(~a)},
    {BINARY(bitwise_left_shift), .integer = shifted_left, .takes_booleans = false},
    {BINARY(bitwise_right_shift), INTEGER(a >> (b < 0 || b > 64 ? 64 : b)), .takes_booleans = false},

    {BINARY(minimum), INTEGER(std::min(a, b)), REAL(std::isnan(b) ? b : std::min(a, b)),
     .signed_zeros = false},
    {BINARY(maximum), INTEGER(std::max(a, b)), REAL(std::isnan(b) ? b : std::max(a, b)),
     .signed_zeros = false},

    {UNARY(real), ORDERED(a), COMPLEX(a.real()), .result = real},
    {UNARY(imag), ORDERED(0), COMPLEX(a.imag()), .result = real},
    {UNARY(conj), ORDERED(a), COMPLEX(std::conj(a))},

    {UNARY(sqrt), REAL(std::sqrt(a)), COMPLEX(std::sqrt(a)), .integers_become = float_that_holds,
     .complex_epsilons = 4},
    {TRANSCENDENTAL(exp), COMPLEX(std::exp(a)), .integers_become = float_that_holds, .real_epsilons = 4,
     .complex_epsilons = 8},
    {TRANSCENDENTAL(log), COMPLEX(std::log(a)), .integers_become = float_that_holds, .real_epsilons = 4,
     .complex_epsilons = 8},
    {TRANSCENDENTAL(erf), .integers_become = float_that_holds, .real_epsilons = 4},
    {TRANSCENDENTAL(tanh), COMPLEX(std::tanh(a)), .integers_become = float_that_holds, .real_epsilons = 4,
     .complex_epsilons = 12},
};

}  // namespace

std::optional<ig::dtype> elementwise_rule::working_type(ig::dtype common) const {
  if (ig::is_complex(common)) return complex != nullptr ? std::optional(common) : std::nullopt;
  if (ig::is_floating(common)) return real != nullptr ? std::optional(common) : std::nullopt;
  if (integer == nullptr) return integers_become(common);
  return common != ig::boolean || takes_booleans ? std::optional(common) : std::nullopt;
}

host_array elementwise_rule::reference(const host_arrays& inputs) const {
  const ig::dtype type = working_type(ig::result_type(inputs.front().type, inputs.back().type)).value();
  const ig::dtype output = result == boolean ? ig::boolean : result == same ? type : ig::real_type(type);
  const bool integers_compared =
      result == boolean && !is_inexact(inputs.front().type) && !is_inexact(inputs.back().type);
  return map_elements(inputs, output, [&](const numbers& x) -> number {
    if (integers_compared || !is_inexact(type)) {
      const wide exact = integer(integer_of(x.front()), integer_of(x.back()));
      // A boolean has one bit, so its complement is taken there.
      return wrap_to(output, output == ig::boolean && exact < 0 ? exact & 1 : exact);
    }
    const number a = round_to(type, x.front());
    const number b = round_to(type, x.back());
    return ig::is_complex(type) ? complex(a, b)
                                : real(static_cast<double>(a.real()), static_cast<double>(b.real()));
  });
}

operation elementwise_rule::as_operation(ig::dtype common) const {
  const ig::dtype type = working_type(common).value();
  double epsilons = ig::is_complex(type) ? complex_epsilons : real_epsilons;
  // The 16-bit types are computed in float32, so little but their own rounding shows.
  if (ig::itemsize(type) == 2) epsilons = std::min(epsilons, 1.0);
  return {name,
          call,
          [this](const host_arrays& inputs) { return reference(inputs); },
          {.epsilons = epsilons, .signed_zeros = signed_zeros}};
}

const elementwise_rule& rule_named(std::string_view name) {
  for (const elementwise_rule& rule : rules) {
    if (rule.name == name) return rule;
  }
  throw std::invalid_argument("no rule is named " + std::string(name));
}

}  // namespace ingot_test
