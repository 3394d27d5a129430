#include "sparse/file/entries.hpp"

#include <algorithm>
#include <charconv>

#include "sparse/file/words.hpp"

namespace ingot::detail::sparse {
namespace {

/// Walks text that ends in a newline. It takes the usual spellings itself, and leaves the rest, and every
/// mistake, to words.hpp.
class line_parser {
 public:
  line_parser(std::string_view text, const file_header& header)
      : next_(text.begin()), end_(text.end()), header_(header) {}

  bool done() const { return next_ == end_; }

  /// Passes the rest of the line if that is blank or a comment.
  bool end_line() {
    if (*next_ != '\n') {
      skip_blanks();
      if (*next_ == '%') next_ = line_end();
      if (*next_ != '\n') return false;
    }
    ++next_;
    return true;
  }

  void parse(file_entry& entry) {
    if (header_.format == file_format::coordinate) {
      entry.row = index(header_.rows, "row");
      entry.col = index(header_.cols, "column");
    }
    if (header_.field == file_field::integer) {
      entry.real = integer();
    } else if (header_.field != file_field::pattern) {
      entry.real = real("value");
      if (header_.field == file_field::complex) entry.imaginary = real("imaginary part");
    }
    if (!end_line()) fail_extra(word(), header_);
  }

 private:
  static bool ends_word(char letter) { return letter == '\n' || is_blank(letter); }

  void skip_blanks() {
    while (is_blank(*next_)) ++next_;
  }

  const char* line_end() const { return std::find(next_, end_, '\n'); }

  std::string_view word() {
    std::string_view rest(next_, line_end());
    const std::string_view found = take_word(rest);
    next_ = rest.begin();
    return found;
  }

  /// Takes a word of plain digits, if it is so short that float64 holds it.
  bool take_digits(const char* first, std::int64_t& number) {
    constexpr int most_digits = 15;
    std::uint64_t sum = 0;
    const char* at = first;
    for (; is_digit(*at); ++at) sum = sum * 10 + static_cast<unsigned>(*at - '0');
    if (at == first || at - first > most_digits || !ends_word(*at)) return false;
    number = static_cast<std::int64_t>(sum);
    next_ = at;
    return true;
  }

  std::int64_t index(std::int64_t extent, const char* role) {
    skip_blanks();
    std::int64_t number = 0;
    if (!take_digits(next_, number)) [[unlikely]]
      number = parse_whole(word(), role);
    if (number < 1 || number > extent) fail_range(number, extent, role);
    return number - 1;
  }

  double integer() {
    skip_blanks();
    const bool negative = *next_ == '-';
    std::int64_t number = 0;
    if (!take_digits(negative ? next_ + 1 : next_, number)) return parse_exact_whole(word(), "value");
    return static_cast<double>(negative ? -number : number);
  }

  double real(const char* role) {
    skip_blanks();
    double number = 0;
    const auto [at, status] = std::from_chars(next_, end_, number);
    if (status != std::errc() || !ends_word(*at)) [[unlikely]]
      return parse_real(word(), role);
    next_ = at;
    return number;
  }

  [[noreturn, gnu::cold]] static void fail_range(std::int64_t number, std::int64_t extent, const char* role) {
    throw bad_line{
        fmt::format("{0} {1} is out of range: {0}s count from 1, and there are {2}", role, number, extent)};
  }

  [[noreturn, gnu::cold]] static void fail_extra(std::string_view word, const file_header& header) {
    throw bad_line{fmt::format("{} is one number too many for an entry of this {} {} file", quote(word),
                               to_string(header.format), to_string(header.field))};
  }

  const char* next_;
  const char* end_;
  const file_header& header_;
};

}  // namespace

const char* diagonal_fault(file_symmetry symmetry, const file_entry& entry) {
  if (symmetry == file_symmetry::skew_symmetric && (entry.real != 0 || entry.imaginary != 0)) {
    return "a skew-symmetric matrix must have zeros on its diagonal";
  }
  if (symmetry == file_symmetry::hermitian && entry.imaginary != 0) {
    return "a hermitian matrix must have a real diagonal";
  }
  return nullptr;
}

void parse_entries(std::string_view text, const file_header& header, entry_block& block) {
  block.entries.clear();
  block.fault.reset();
  block.lines = 1;
  if (!text.ends_with('\n')) {
    block.fault = line_too_long;
    return;
  }
  const bool checks_diagonal = header.format == file_format::coordinate &&
                               header.symmetry != file_symmetry::general &&
                               header.symmetry != file_symmetry::symmetric;
  line_parser parser(text, header);
  std::int64_t line = 0;
  try {
    while (!parser.done()) {
      ++line;
      if (parser.end_line()) continue;
      file_entry& entry = block.entries.emplace_back();
      entry.line = line;
      parser.parse(entry);
      if (checks_diagonal && entry.row == entry.col) {
        if (const char* cause = diagonal_fault(header.symmetry, entry)) throw bad_line{cause};
      }
    }
  } catch (const bad_line& fault) {
    block.entries.pop_back();
    block.fault = fault.cause;
  }
  block.lines = line;
}

}  // namespace ingot::detail::sparse
