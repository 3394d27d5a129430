#include "io/decimal.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>

namespace ingot::detail {
namespace {

void trim_zeros(decimal& number) {
  while (number.digits.size() > 1 && number.digits.back() == '0') number.digits.pop_back();
}

/// With no precision, std::to_chars gives the shortest form. Unlike printf, it ignores the locale.
template <class Float, class... Precision>
decimal to_decimal(Float value, Precision... precision) {
  char buffer[48];
  const std::string text(buffer, std::to_chars(buffer, std::end(buffer), std::abs(value),
                                               std::chars_format::scientific, precision...)
                                     .ptr);
  const std::size_t mark = text.find('e');
  decimal number{text.substr(0, mark), std::stoi(text.substr(mark + 1))};
  std::erase(number.digits, '.');
  trim_zeros(number);
  return number;
}

double to_double(const decimal& number) {
  const std::string text = "0." + number.digits + "e" + std::to_string(number.exponent + 1);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// The standard library has no shortest form for 16-bit floats, but five digits always do, so search.
decimal shortest_by_search(double magnitude, dtype type) {
  for (int count = 1;; ++count) {
    decimal nearest = rounded_decimal(magnitude, count);
    if (round_to(type, to_double(nearest)) == magnitude) return nearest;
    // At a power of two the gap above is twice the gap below, so a farther number above may still fit.
    const double last_place = std::pow(10.0, nearest.exponent - count + 1);
    decimal above = rounded_decimal(to_double(nearest) + last_place, count);
    if (round_to(type, to_double(above)) == magnitude) return above;
  }
}

}  // namespace

std::string decimal::whole() const {
  if (exponent < 0) return "0";
  std::string text = digits;
  text.resize(static_cast<std::size_t>(exponent) + 1, '0');
  return text;
}

std::string decimal::fraction() const {
  if (exponent < 0) return std::string(static_cast<std::size_t>(-exponent - 1), '0') + digits;
  return digits.substr(std::min(digits.size(), static_cast<std::size_t>(exponent) + 1));
}

double round_to(dtype type, double value) {
  if (type == float16) return half(value);
  if (type == bfloat16) return bhalf(value);
  return type == float32 ? static_cast<float>(value) : value;
}

decimal shortest_decimal(double value, dtype type) {
  if (type == float64) return to_decimal(value);
  if (type == float32) return to_decimal(static_cast<float>(value));
  return shortest_by_search(std::abs(value), type);
}

decimal rounded_decimal(double value, int count) { return to_decimal(value, count - 1); }

}  // namespace ingot::detail
