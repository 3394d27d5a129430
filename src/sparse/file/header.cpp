#include "sparse/file/header.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "sparse/file/words.hpp"

namespace ingot::detail::sparse {
namespace {

constexpr std::array format_words{"coordinate", "array"};
constexpr std::array field_words{"real", "integer", "complex", "pattern"};
constexpr std::array symmetry_words{"general", "symmetric", "skew-symmetric", "hermitian"};

/// Further comment lines are read, but not kept.
constexpr std::size_t most_comment_bytes = std::size_t{1} << 20;

std::string lowered(std::string_view word) {
  std::string text(word);
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

template <class Enum>
Enum choose(std::string_view word, std::string_view role, std::span<const char* const> choices) {
  const auto found = std::find(choices.begin(), choices.end(), lowered(word));
  if (found != choices.end()) return static_cast<Enum>(found - choices.begin());
  throw bad_line{fmt::format("the {} is {}, and must be one of: {}", role,
                             word.empty() ? "missing" : quote(word), fmt::join(choices, ", "))};
}

file_field choose_field(std::string_view word) {
  // SciPy and fast_matrix_market write these two.
  if (lowered(word) == "double") return file_field::real;
  if (lowered(word) == "unsigned-integer") return file_field::integer;
  return choose<file_field>(word, "field", field_words);
}

void parse_banner(std::string_view line, file_header& header) {
  std::string_view rest = line.substr(std::min(line.find_first_not_of("% \t"), line.size()));
  if (lowered(take_word(rest)) != "matrixmarket") {
    const bool wide = line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff");
    throw bad_line{wide ? "the text is UTF-16; save it as UTF-8"
                        : "not a Matrix Market file: it starts with " + quote(line) + ", not %%MatrixMarket"};
  }
  choose<int>(take_word(rest), "object", std::array{"matrix"});
  header.format = choose<file_format>(take_word(rest), "format", format_words);
  header.field = choose_field(take_word(rest));
  header.symmetry = choose<file_symmetry>(take_word(rest), "symmetry", symmetry_words);
  if (rest.find('\r') < rest.find_last_not_of(" \t\r") + 1) {
    throw bad_line{"the lines end in CR alone; save the file with LF or CRLF"};
  }
  if (const auto extra = take_word(rest); !extra.empty()) {
    throw bad_line{quote(extra) + " follows the symmetry"};
  }
  if (header.format == file_format::array && header.field == file_field::pattern) {
    throw bad_line{"an array file cannot have the field 'pattern'"};
  }
}

std::int64_t take_count(std::string_view& line, std::string_view role) {
  const std::int64_t count = parse_whole(take_word(line), role);
  if (count < 0) throw bad_line{fmt::format("the {} {} is negative", role, count)};
  return count;
}

void parse_sizes(std::string_view line, file_header& header) {
  header.rows = take_count(line, "number of rows");
  header.cols = take_count(line, "number of columns");
  if (header.symmetry != file_symmetry::general && header.rows != header.cols) {
    throw bad_line{fmt::format("a {} matrix must be square, not {} x {}", to_string(header.symmetry),
                               header.rows, header.cols)};
  }
  if (header.format == file_format::coordinate) {
    header.entries = take_count(line, "number of entries");
  } else if (header.cols > 0 && header.rows > INT64_MAX / header.cols) {
    throw bad_line{fmt::format("no file can hold {} x {} values", header.rows, header.cols)};
  } else {
    header.entries = listed_before(header, header.cols);
  }
  if (const auto extra = take_word(line); !extra.empty()) {
    throw bad_line{
        fmt::format("{} follows the sizes of this {} file", quote(extra), to_string(header.format))};
  }
}

/// `line` starts at its %.
void keep_comment(std::string_view line, std::string& comment) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (comment.size() < most_comment_bytes) comment.append(line.substr(1)) += '\n';
}

}  // namespace

market_file::market_file(std::string_view operation, const std::string& path) : text(operation, path) {
  const text_source::buffer space = text_source::make_buffer();
  std::string_view lines = text.next(space);
  if (lines.empty()) fail<file_error>(text.name(), "the file is empty");
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; lines.starts_with(mark))
    lines.remove_prefix(mark.size());

  bool has_banner = false;
  try {
    while (true) {
      ++size_line;
      if (lines.empty()) lines = text.next(space);
      if (lines.empty()) throw bad_line{"the file ends before its sizes"};
      const std::size_t end = lines.find('\n');
      std::string_view line = lines.substr(0, end);
      line = {std::ranges::find_if_not(line, is_blank), line.end()};
      // A file of another kind may have no newlines, and is better told so.
      if (!has_banner && !line.empty()) parse_banner(line, header);
      if (end == std::string_view::npos) throw bad_line{std::string(line_too_long)};
      lines.remove_prefix(end + 1);
      if (line.empty() || !std::exchange(has_banner, true)) continue;
      if (!line.starts_with('%')) {
        parse_sizes(line, header);
        break;
      }
      keep_comment(line, header.comment);
    }
  } catch (const bad_line& fault) {
    text.fail_at(size_line, "{}", fault.cause);
  }
  if (!header.comment.empty()) header.comment.pop_back();
  text.put_back(lines);
}

std::string format_header(const file_header& header) {
  std::string text = fmt::format("%%MatrixMarket matrix {} {} {}\n", to_string(header.format),
                                 to_string(header.field), to_string(header.symmetry));
  if (!header.comment.empty()) {
    text += '%';
    // Some readers end a line at a lone CR, so what follows one must be a comment too.
    for (std::size_t at = 0; at < header.comment.size(); ++at) {
      const char letter = header.comment[at];
      if (letter == '\r' && header.comment[at + 1] == '\n') continue;
      text += letter == '\n' || letter == '\r' ? std::string_view("\n%") : std::string_view(&letter, 1);
    }
    text += '\n';
  }
  text += fmt::format("{} {}", header.rows, header.cols);
  return text + (header.format == file_format::coordinate ? fmt::format(" {}\n", header.entries) : "\n");
}

}  // namespace ingot::detail::sparse

namespace ingot::sparse {

const char* to_string(file_format value) {
  return detail::sparse::format_words.at(static_cast<std::size_t>(value));
}

const char* to_string(file_field value) {
  return detail::sparse::field_words.at(static_cast<std::size_t>(value));
}

const char* to_string(file_symmetry value) {
  return detail::sparse::symmetry_words.at(static_cast<std::size_t>(value));
}

file_header read_header(const std::string& path) {
  return detail::sparse::market_file("sparse::read_header", path).header;
}

}  // namespace ingot::sparse
