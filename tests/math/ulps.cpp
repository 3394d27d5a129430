#include "math/ulps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <random>

#include "support/samples.hpp"

namespace ingot_test {
namespace {

class sampler {
 public:
  explicit sampler(ig::dtype type) : limits_(limits_of(type)) {}

  real within(interval range) { return range.low + (range.high - range.low) * unit(); }

  real of_any_exponent() {
    const int least = std::ilogb(limits_.tiniest);
    const auto exponent = least + static_cast<int>(bits_() % (std::ilogb(limits_.highest) - least + 1));
    return either_sign(std::min(std::ldexp(1 + unit(), exponent), limits_.highest));
  }

  /// At a distance of any exponent from the last place up to 1.
  real near(real point) { return point + either_sign(std::pow(limits_.epsilon, unit())); }

  real next(interval usual) {
    switch (bits_() % 8) {
      case 0: return near(bits_() % 2 == 0 ? usual.low : usual.high);
      case 1: return near(std::rint(2 * within(usual)) / 2);
      // Results overflow, underflow and change method at arguments of a few hundred.
      case 2: return either_sign(std::exp2(within({-12, 12})));
      case 3:
      case 4: return of_any_exponent();
      default: return within(usual);
    }
  }

  real next_part() {
    switch (bits_() % 6) {
      case 0: return of_any_exponent();
      case 1: return near(std::rint(within({-1.5, 1.5})));
      case 2: return std::rint(within({-2.5, 2.5}));
      case 3: return either_sign(std::exp2(within({-12, 12})));
      default: return within({-4, 4});
    }
  }

 private:
  real unit() { return std::ldexp(static_cast<real>(bits_()), -64); }
  real either_sign(real x) { return bits_() % 2 == 0 ? x : -x; }

  type_limits limits_;
  std::mt19937_64 bits_{2718};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the published figures must repeat.
};

real value_of_bits(ig::dtype type, std::uint16_t bits) {
  return type == ig::float16 ? +std::bit_cast<ig::half>(bits) : +std::bit_cast<ig::bhalf>(bits);
}

/// Infinity counts as the number after the largest.
real error_in_ulps(real actual, real expected, real size, const type_limits& limits) {
  if (std::isnan(actual) || std::isnan(expected))
    return std::isnan(actual) == std::isnan(expected) ? 0 : infinity;
  const real end = std::ldexp(2.0L, std::ilogb(limits.highest));
  const int exponent = std::ilogb(std::clamp(size, limits.tiniest, limits.highest));
  const real ulp = std::max(std::ldexp(limits.epsilon, exponent), limits.tiniest);
  return std::abs(std::clamp(actual, -end, end) - std::clamp(expected, -end, end)) / ulp;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const worst_case& worst) {
  return out << std::setprecision(4) << worst.ulps << " ulps at " << std::setprecision(18) << worst.a << ", "
             << worst.b << ": " << worst.actual << " for " << worst.expected;
}

trial::trial(ig::array (*call)(const ig::array&, const ig::array&), ig::dtype type)
    : call_(call), a_{type, {0}, {}}, b_{type, {0}, {}} {}

trial::trial(const math_function& function, ig::dtype type, int count) : trial(function.call, type) {
  const host_array special = special_values(type);
  for (const number a : special.values) {
    for (const number b : special.values) add(a, b);
  }
  if (function.arity == 1 && ig::itemsize(type) == 2 && count >= 1 << 16) {
    for (int bits = 0; bits < 1 << 16; ++bits) add(value_of_bits(type, static_cast<std::uint16_t>(bits)), 0);
  } else {
    sampler draws(type);
    for (int i = 0; i < count; ++i) {
      const real a = draws.next(function.usual);
      add(a, function.arity == 2 ? draws.next(function.usual) : 0);
    }
  }
  signed_zeros_ = function.signed_zeros;
  find_truth(function);
}

trial::trial(const complex_function& function, ig::dtype type, int count) : trial(function.call, type) {
  sampler draws(type);
  const auto part = [&] { return function.small_arguments ? draws.within({-4, 4}) : draws.next_part(); };
  for (int i = 0; i < count; ++i) {
    const number a{part(), part()};
    add(a, function.arity == 2 ? number{part(), part()} : 0);
    const number truth = function.truth(a_.values.back(), b_.values.back());
    expected_.push_back(truth);
  }
  scales_.resize(count);
}

trial trial::everyday(const math_function& function, int count) {
  trial made(function.call, ig::float32);
  sampler draws(ig::float32);
  for (int i = 0; i < count; ++i) {
    const real a = draws.within(function.usual);
    made.add(a, draws.within(function.usual));
  }
  made.find_truth(function);
  std::ranges::fill(made.scales_, 1);
  return made;
}

void trial::add(number a, number b) {
  a_.values.push_back(round_to(a_.type, a));
  b_.values.push_back(round_to(b_.type, b));
  a_.shape = b_.shape = {a_.values.size()};
}

void trial::find_truth(const math_function& function) {
  for (std::size_t i = 0; i < a_.values.size(); ++i) {
    const real a = a_.values[i].real();
    expected_.emplace_back(function.truth(a, b_.values[i].real()));
    scales_.push_back(function.scale != nullptr ? function.scale(a) : 0);
  }
}

worst_case trial::run() const {
  const host_array results = download(call_(upload(a_), upload(b_)));
  const type_limits limits = limits_of(a_.type);
  worst_case worst;
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    const number actual = results.values[i];
    const number expected = expected_[i];
    // A complex pole has no one value.
    if (ig::is_complex(a_.type) && is_nan(expected)) continue;
    const real size = std::max({scales_[i], std::abs(expected.real()), std::abs(expected.imag())});
    real error = std::max(error_in_ulps(actual.real(), expected.real(), size, limits),
                          error_in_ulps(actual.imag(), expected.imag(), size, limits));
    if (signed_zeros_ && size == 0 && std::signbit(actual.real()) != std::signbit(expected.real())) {
      if (!is_nan(expected)) error = infinity;
    }
    if (error > worst.ulps)
      worst = {static_cast<double>(error), a_.values[i], b_.values[i], actual, expected};
  }
  return worst;
}

double bound_in(ig::dtype type, const math_function& function) {
  if (ig::itemsize(type) > 2 || function.bound == 0) return function.bound;
  return 0.5 + function.bound * static_cast<double>(limits_of(ig::float32).epsilon / limits_of(type).epsilon);
}

}  // namespace ingot_test
