#include "support/compare.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace ingot_test {
namespace {

bool part_is_close(long double actual, long double exact, long double rounded, long double allowed) {
  if (actual == rounded || (std::isnan(actual) && std::isnan(rounded))) return true;
  return std::isfinite(exact) && std::abs(actual - exact) <= allowed;
}

long double finite_magnitude(long double part) { return std::isfinite(part) ? std::abs(part) : 0; }

bool is_close(number actual, number exact, ig::dtype type, tolerance within) {
  if (!is_inexact(type)) return actual == exact;
  const number rounded = round_to(type, exact);
  if (within.signed_zeros && ig::is_floating(type) && actual == number{} && rounded == number{}) {
    return std::signbit(actual.real()) == std::signbit(rounded.real());
  }
  const type_limits limits = limits_of(type);
  const long double magnitude =
      std::max<long double>({finite_magnitude(exact.real()), finite_magnitude(exact.imag()), within.floor});
  const long double allowed = within.epsilons * std::max(limits.epsilon * magnitude, limits.tiniest);
  return part_is_close(actual.real(), exact.real(), rounded.real(), allowed) &&
         part_is_close(actual.imag(), exact.imag(), rounded.imag(), allowed);
}

std::string text_of(number value, ig::dtype type) {
  std::ostringstream text;
  text << std::setprecision(20);
  if (ig::is_complex(type)) {
    text << value;
  } else {
    text << value.real();
  }
  return text.str();
}

}  // namespace

testing::AssertionResult matches(const host_array& actual, const host_array& expected, tolerance within) {
  if (actual.type != expected.type || actual.shape != expected.shape) {
    return testing::AssertionFailure() << "got " << actual.type << " " << actual.shape << ", expected "
                                       << expected.type << " " << expected.shape;
  }
  if (actual.values.size() != expected.values.size()) {
    return testing::AssertionFailure()
           << "got " << actual.values.size() << " elements, expected " << expected.values.size();
  }
  constexpr int most_shown = 4;
  int wrong = 0;
  std::ostringstream shown;
  for (std::size_t i = 0; i < actual.values.size(); ++i) {
    if (is_close(actual.values[i], expected.values[i], actual.type, within) || ++wrong > most_shown) continue;
    shown << "\n  element " << i << " is " << text_of(actual.values[i], actual.type) << ", expected "
          << text_of(expected.values[i], actual.type);
  }
  if (wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << wrong << " wrong in " << actual.type << " " << actual.shape
                                     << shown.str();
}

testing::AssertionResult matches(const ig::array& actual, const host_array& expected, tolerance within) {
  return matches(download(actual), expected, within);
}

testing::AssertionResult matches(const ig::array& actual, const ig::array& expected, tolerance within) {
  const host_array found = download(actual);
  return matches(found, download(expected), within);
}

testing::AssertionResult holds(const ig::array& actual, const numbers& values, tolerance within) {
  return matches(actual, host_array{actual.dtype(), actual.shape(), values}, within);
}

testing::AssertionResult has(const ig::array& actual, const ig::dims& shape, const numbers& values) {
  return matches(actual, host_array{actual.dtype(), shape, values});
}

testing::AssertionResult fails(ig::error_code code, std::string_view mention,
                               const std::function<void()>& call) {
  try {
    call();
  } catch (const ig::error& failure) {
    const std::string_view message = failure.what();
    if (failure.code() != code) return testing::AssertionFailure() << "another kind of error: " << message;
    if (message.find(": ") == std::string_view::npos || message.find(mention) == std::string_view::npos) {
      return testing::AssertionFailure()
             << "expected \"operation: cause\" with \"" << mention << "\" in it, got: " << message;
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace ingot_test
