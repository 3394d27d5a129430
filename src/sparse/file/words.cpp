#include "sparse/file/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

namespace ingot::detail::sparse {
namespace {

[[noreturn]] void refuse(std::string_view word, std::string_view role, std::string_view cause) {
  if (word.empty()) throw bad_line{fmt::format("the {} is missing", role)};
  throw bad_line{fmt::format("the {} {} {}", role, quote(word), cause)};
}

std::string_view without_plus(std::string_view word) {
  return word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
}

/// Fortran marks an exponent with D or Q, and drops the letter before one of three digits.
std::string in_c_notation(std::string_view word) {
  std::string text(without_plus(word));
  for (char& letter : text) {
    if (letter == 'd' || letter == 'D' || letter == 'q' || letter == 'Q') letter = 'e';
  }
  constexpr std::size_t signed_exponent = 4;
  if (text.size() > signed_exponent && text.find('.') != std::string::npos) {
    const std::size_t sign = text.size() - signed_exponent;
    const bool bare = is_digit(text[sign - 1]) || text[sign - 1] == '.';
    if (bare && (text[sign] == '+' || text[sign] == '-')) text.insert(sign, 1, 'e');
  }
  return text;
}

}  // namespace

std::string_view take_word(std::string_view& line) {
  const auto* const first = std::ranges::find_if_not(line, is_blank);
  const auto* const end = std::find_if(first, line.end(), [](char c) { return is_blank(c) || c == '%'; });
  line = {end, line.end()};
  return {first, end};
}

std::string quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string text = "'";
  for (const char letter : word.substr(0, longest)) {
    text += letter >= ' ' && letter <= '~' ? std::string(1, letter)
                                           : fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
  }
  return text + (word.size() > longest ? "...'" : "'");
}

double parse_real(std::string_view word, std::string_view role) {
  const std::string text = in_c_notation(word);
  double value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (text.empty() || end != text.data() + text.size()) refuse(word, role, "is not a number");
  if (status == std::errc()) return value;
  // from_chars does not tell too large from too small, which rightly rounds to zero.
  static const locale_t plain = ::newlocale(LC_ALL_MASK, "C", nullptr);
  value = ::strtod_l(text.c_str(), nullptr, plain);
  if (std::isinf(value)) refuse(word, role, "is too large for float64");
  return value;
}

std::int64_t parse_whole(std::string_view word, std::string_view role) {
  const std::string_view digits = without_plus(word);
  std::int64_t whole = 0;
  const auto [end, status] = std::from_chars(digits.begin(), digits.end(), whole);
  if (end == digits.end() && status == std::errc()) return whole;
  // Programs that keep everything in floats write 3 as 3.0 or 3.000e+00.
  const double value = parse_real(word, role);
  if (value != std::floor(value)) refuse(word, role, "is not a whole number");
  if (std::abs(value) >= largest_safe_integer) refuse(word, role, "is too large to hold exactly");
  return static_cast<std::int64_t>(value);
}

double parse_exact_whole(std::string_view word, std::string_view role) {
  const std::int64_t whole = parse_whole(word, role);
  const auto value = static_cast<double>(whole);
  if (value >= 0x1p63 || static_cast<std::int64_t>(value) != whole) {
    refuse(word, role, "is too large to hold exactly in float64; call the field 'real' to have it rounded");
  }
  return value;
}

}  // namespace ingot::detail::sparse
