#include "io/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <utility>

#include "core/fail.hpp"

namespace ingot::detail {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char swapped_order = native_order == '<' ? '>' : '<';

/// The three ways in which NumPy spells a type.
struct spelling {
  dtype type;
  std::string_view code;
  std::string_view letter;
  std::string_view name;
};

constexpr spelling spellings[] = {
    {boolean, "b1", "?", "bool"},        {int8, "i1", "b", "int8"},
    {int16, "i2", "h", "int16"},         {int32, "i4", "i", "int32"},
    {int64, "i8", "q", "int64"},         {uint8, "u1", "B", "uint8"},
    {uint16, "u2", "H", "uint16"},       {uint32, "u4", "I", "uint32"},
    {uint64, "u8", "Q", "uint64"},       {float16, "f2", "e", "float16"},
    {float32, "f4", "f", "float32"},     {float64, "f8", "d", "float64"},
    {complex64, "c8", "F", "complex64"}, {complex128, "c16", "D", "complex128"},
};

std::string_view advice_on_type(std::string_view code) {
  if (code == "V2" || code == "bfloat16") return "; if it is bfloat16, save it as float32";
  if (code.starts_with('O')) return ": it holds pickled Python objects";
  if (code.starts_with('S') || code.starts_with('U')) return ": it holds strings";
  if (code.starts_with('M') || code.starts_with('m')) return ": it holds dates or times; save them as int64";
  if (code == "f12" || code == "f16" || code == "c24" || code == "c32") {
    return ": it holds long doubles; save them as float64 or complex128";
  }
  return "";
}

/// Reads the part of Python's literal syntax that writers of .npy files use.
class header_parser {
 public:
  header_parser(std::string_view source, std::string_view text, strings as)
      : source_(source), rest_(text), strings_(as) {}

  npy_header parse() {
    expect("{");
    read_items("}", [this] { read_entry(); });
    skip_blanks();
    if (!rest_.empty()) fail_expecting("the end of the header");
    if (!has_type_) fail<file_error>(source_, "the header has no 'descr'");
    if (!has_order_) fail<file_error>(source_, "the header has no 'fortran_order'");
    if (!has_shape_) fail<file_error>(source_, "the header has no 'shape'");
    if (letters_ > 0) append_length(letters_);
    return header_;
  }

 private:
  [[noreturn]] void fail_expecting(std::string_view wanted) const {
    fail<file_error>(source_, "the header is damaged: expected {} at \"{}\"", wanted, excerpt(rest_));
  }

  void skip_blanks() {
    using namespace std::string_view_literals;
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n\0"sv), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_expecting(fmt::format("'{}'", token));
  }

  /// Items between commas, with or without a last comma, up to `closer`.
  template <class ReadItem>
  void read_items(std::string_view closer, ReadItem read_item) {
    while (!accept(closer)) {
      read_item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string_view read_string() {
    accept("u");  // Python 2's mark of a Unicode string
    const bool quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t end = quoted ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) fail_expecting("a quoted string");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void read_entry() {
    const std::string_view key = read_string();
    expect(":");
    if (key == "descr" && !std::exchange(has_type_, true)) return read_type();
    if (key == "fortran_order" && !std::exchange(has_order_, true)) return read_order();
    if (key == "shape" && !std::exchange(has_shape_, true)) return read_shape();
    fail<file_error>(source_, "the header has an unknown or repeated key '{}'", excerpt(key));
  }

  void read_type() {
    if (accept("[") || accept("(") || accept("{")) {
      fail<file_error>(source_, "structured types are not supported; save each field as its own array");
    }
    const std::string_view descr = read_string();
    const std::string_view code = descr.substr(descr.find_first_of("<>=|") == 0 ? 1 : 0);
    header_.byte_swapped = descr.starts_with(swapped_order);
    if (strings_ == strings::as_letters && (code.starts_with('S') || code.starts_with('U'))) {
      header_.type = code[0] == 'S' ? uint8 : uint32;
      std::from_chars(code.data() + 1, code.data() + code.size(), letters_);
      if (letters_ > 0) return;
    }
    const auto* const match = std::ranges::find_if(spellings, [code](const spelling& known) {
      return code == known.code || code == known.letter || code == known.name;
    });
    if (match == std::end(spellings)) {
      fail<file_error>(source_, "type '{}' is not supported{}", excerpt(descr), advice_on_type(code));
    }
    header_.type = match->type;
  }

  void read_order() {
    header_.fortran_order = accept("True");
    if (!header_.fortran_order && !accept("False")) fail_expecting("True or False");
  }

  void read_shape() {
    const bool is_list = accept("[");
    if (!is_list) expect("(");
    read_items(is_list ? "]" : ")", [this] { read_length(); });
  }

  void read_length() {
    std::int64_t length = 0;
    const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
    if (problem != std::errc() || length < 0) fail_expecting("a length from 0 to 2^63 - 1");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2's mark of a long integer
    append_length(length);
  }

  void append_length(std::int64_t length) {
    if (header_.shape.size() == max_rank) {
      fail<file_error>(source_, "the shape has more than {} axes", max_rank);
    }
    header_.shape.push_back(length);
  }

  std::string_view source_;
  std::string_view rest_;
  strings strings_;
  npy_header header_;
  /// The length of each string, if the array holds them.
  std::int64_t letters_ = 0;
  bool has_type_ = false;
  bool has_order_ = false;
  bool has_shape_ = false;
};

}  // namespace

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 48;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(
      shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

npy_header parse_npy_header(std::string_view source, std::string_view text, strings as) {
  return header_parser(source, text, as).parse();
}

std::string format_npy_prefix(dtype type, const dims& shape, bool fortran_order) {
  const std::string_view code = std::ranges::find(spellings, type, &spelling::type)->code;
  return format_npy_prefix(fmt::format("{}{}", itemsize(type) == 1 ? '|' : native_order, code), shape,
                           fortran_order);
}

std::string format_npy_prefix(std::string_view descr, const dims& shape, bool fortran_order) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t growth_digits = 21;
  constexpr std::size_t bytes_before_header = npy_magic.size() + 4;

  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", descr,
                                   fortran_order ? "True" : "False", shape);
  // Tools that append to a file count on room to rewrite the outermost length in place.
  if (!shape.empty()) {
    header.append(growth_digits - std::to_string(fortran_order ? shape.back() : shape[0]).size(), ' ');
  }
  header.append(alignment - (bytes_before_header + header.size() + 1) % alignment, ' ');
  header += '\n';

  // Version 1.0, which every reader takes: its 16-bit length is ample for max_rank axes.
  const char version_and_length[] = {1, 0, static_cast<char>(header.size() % 256),
                                     static_cast<char>(header.size() / 256)};
  return std::string(npy_magic).append(version_and_length, sizeof version_and_length) + header;
}

}  // namespace ingot::detail
