#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The words of a Matrix Market line, in every spelling that is accepted.
namespace ingot::detail::sparse {

/// What is wrong with a line. Whoever knows the line's number catches it.
struct bad_line {
  std::string cause;
};

/// Every whole number up to this one is a float64.
inline constexpr std::int64_t largest_safe_integer = std::int64_t{1} << 53;

constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Removes the first word from `line`. Empty if only blanks or a comment are left.
std::string_view take_word(std::string_view& line);

/// The word in quotes for a message: shortened, and with unprintable bytes escaped.
std::string quote(std::string_view word);

/// These throw bad_line. `role` names the word in the message.
double parse_real(std::string_view word, std::string_view role);
std::int64_t parse_whole(std::string_view word, std::string_view role);
/// A whole number that float64 holds exactly.
double parse_exact_whole(std::string_view word, std::string_view role);

}  // namespace ingot::detail::sparse
