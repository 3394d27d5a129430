#include "io/element_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>

#include "io/decimal.hpp"

namespace ingot::detail {
namespace {

using words = std::vector<std::string>;

/// The most digits shown after the point in an array.
constexpr int precision = 8;
constexpr double smallest_positional = 1e-4;

/// Imaginary parts show a plus sign.
enum class signs : bool { minus_only, both };

std::string sign_of(double value, signs shown) {
  if (std::signbit(value) && !std::isnan(value)) return "-";
  return shown == signs::both ? "+" : "";
}

std::string non_finite(double value, signs shown) {
  return sign_of(value, shown) + (std::isnan(value) ? "nan" : "inf");
}

/// From here up, writing without an exponent would show digits that the type does not have.
double exponent_threshold(dtype type) {
  if (type == float64) return 1e16;
  return type == float32 ? 1e6 : 1e3;
}

bool needs_exponents(const std::vector<double>& values, dtype type) {
  double smallest = std::numeric_limits<double>::infinity();
  double largest = 0;
  for (const double value : values) {
    if (value == 0 || !std::isfinite(value)) continue;
    smallest = std::min(smallest, std::abs(value));
    largest = std::max(largest, std::abs(value));
  }
  return largest >= std::min(1e8, exponent_threshold(type)) ||
         smallest < round_to(type, smallest_positional) || round_to(type, largest / smallest) > 1e3;
}

std::size_t widest(const words& column) {
  std::size_t width = 0;
  for (const std::string& word : column) width = std::max(width, word.size());
  return width;
}

void align_right(words& column, std::size_t least_width = 0) {
  const std::size_t width = std::max(least_width, widest(column));
  for (std::string& word : column) word.insert(0, width - word.size(), ' ');
}

/// The shortest digits, rounded if they reach more than `precision` places past the point.
decimal shown_digits(double value, dtype type, bool with_exponent) {
  const decimal shortest = shortest_decimal(value, type);
  const int most = precision + 1 + (with_exponent ? 0 : shortest.exponent);
  return std::ssize(shortest.digits) <= most ? shortest : rounded_decimal(value, most);
}

/// Writes finite values so that all have the same number of characters after the point.
class float_format {
 public:
  float_format(const std::vector<double>& values, dtype type)
      : type_(type), with_exponent_(needs_exponents(values, type)) {
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      const decimal number = shown_digits(value, type_, with_exponent_);
      places_ = std::max(places_, with_exponent_ ? number.digits.size() - 1 : number.fraction().size());
      if (std::abs(number.exponent) >= 100) exponent_width_ = 4;
    }
  }

  std::string magnitude(double value) const {
    decimal number = shown_digits(value, type_, with_exponent_);
    if (!with_exponent_) return fmt::format("{}.{:<{}}", number.whole(), number.fraction(), places_);
    // A short value is filled out with its true digits, which need not be zeros.
    if (number.digits.size() <= places_) number = rounded_decimal(value, static_cast<int>(places_) + 1);
    number.digits.resize(places_ + 1, '0');
    return fmt::format("{}.{}e{:+0{}}", number.digits[0], number.digits.substr(1), number.exponent,
                       exponent_width_);
  }

 private:
  dtype type_;
  bool with_exponent_;
  std::size_t places_ = 0;
  int exponent_width_ = 3;  // with its sign
};

words aligned_floats(const std::vector<double>& values, dtype type, signs shown) {
  const float_format format(values, type);
  words column;
  for (const double value : values) {
    column.push_back(std::isfinite(value) ? sign_of(value, shown) + format.magnitude(value)
                                          : non_finite(value, shown));
  }
  align_right(column);
  return column;
}

words aligned_complex(const array& x) {
  std::vector<double> reals;
  std::vector<double> imaginaries;
  for (const auto& value : x.to_vector<std::complex<double>>()) {
    reals.push_back(value.real());
    imaginaries.push_back(value.imag());
  }
  words column = aligned_floats(reals, real_type(x.dtype()), signs::minus_only);
  words tails = aligned_floats(imaginaries, real_type(x.dtype()), signs::both);
  for (std::size_t i = 0; i < column.size(); ++i) {
    column[i] += tails[i].insert(tails[i].find_last_not_of(' ') + 1, 1, 'j');
  }
  return column;
}

/// Booleans and integers.
words exact_words(const array& x) {
  words column;
  if (x.dtype() == uint64) {
    for (const auto value : x.to_vector<std::uint64_t>()) column.push_back(std::to_string(value));
  } else if (x.dtype() == boolean) {
    for (const bool value : x.to_vector<bool>()) column.emplace_back(value ? "True" : "False");
  } else {
    for (const auto value : x.to_vector<std::int64_t>()) column.push_back(std::to_string(value));
  }
  return column;
}

/// `after_whole` follows a whole number that has no exponent.
std::string lone_float(double value, dtype type, signs shown, std::string_view after_whole) {
  if (!std::isfinite(value)) return non_finite(value, shown);
  const decimal number = shortest_decimal(value, type);
  const std::string sign = sign_of(value, shown);
  if (value != 0 && (std::abs(value) < smallest_positional || std::abs(value) >= exponent_threshold(type))) {
    return fmt::format("{}{}{}{}e{:+03}", sign, number.digits[0], number.digits.size() > 1 ? "." : "",
                       number.digits.substr(1), number.exponent);
  }
  const std::string fraction = number.fraction();
  return fmt::format("{}{}{}{}", sign, number.whole(), fraction.empty() ? after_whole : ".", fraction);
}

}  // namespace

std::vector<std::string> aligned_elements(const array& x) {
  if (is_complex(x.dtype())) return aligned_complex(x);
  if (is_floating(x.dtype())) return aligned_floats(x.to_vector<double>(), x.dtype(), signs::minus_only);
  words column = exact_words(x);
  align_right(column, x.dtype() == boolean ? std::string_view("False").size() : 0);
  return column;
}

std::string lone_element(const array& x) {
  const dtype type = real_type(x.dtype());
  if (!is_floating(type)) return exact_words(x).front();
  if (!is_complex(x.dtype())) return lone_float(x.item<double>(), type, signs::minus_only, ".0");
  const auto value = x.item<std::complex<double>>();
  if (value.real() == 0 && !std::signbit(value.real())) {
    return lone_float(value.imag(), type, signs::minus_only, "") + 'j';
  }
  return fmt::format("({}{}j)", lone_float(value.real(), type, signs::minus_only, ""),
                     lone_float(value.imag(), type, signs::both, ""));
}

}  // namespace ingot::detail
