#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>
#include <span>

#include "core/queue.hpp"
#include "core/shape.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/file.hpp"
#include "ingot/views.hpp"
#include "parallel/failure_flag.hpp"
#include "parallel/threads.hpp"
#include "sparse/csr.hpp"
#include "sparse/file/header.hpp"
#include "sparse/file/text_sink.hpp"
#include "sparse/file/words.hpp"

namespace ingot::detail::sparse {
namespace {

using ingot::sparse::write_options;
using number = std::complex<double>;

constexpr std::string_view operation = "sparse::write";
constexpr std::int64_t piece_entries = 1 << 14;
/// Two indices of 19 digits and two values of 24 letters, with what follows each.
constexpr std::int64_t longest_line = 2 * 20 + 2 * 25;

array on_host(const array& x, dtype type) {
  array result = x.device().is_gpu() ? x.to(cpu) : x;
  if (result.dtype() != type) result = result.astype(type);
  return result.is_contiguous() ? result : result.copy();
}

/// A matrix's entries on the host, in the order of the file: by rows if sparse, and by columns if dense.
/// A "lane" is such a row or column.
class entry_list {
 public:
  explicit entry_list(const csr& a) : entry_list(a.values, a.rows(), a.cols()) {
    offset_array_ = on_host(a.offsets(), int64);
    column_array_ = on_host(a.columns(), int64);
    offsets_ = offset_array_.data<const std::int64_t>();
    columns_ = column_array_.data<const std::int64_t>();
  }

  entry_list(const array& values, std::int64_t lanes, std::int64_t width)
      : value_array_(on_host(values, is_complex(values.dtype()) ? complex128 : float64)),
        values_(static_cast<const double*>(value_array_.data<const void>())),
        is_complex_(is_complex(values.dtype())),
        size_(values.size()),
        lanes_(lanes),
        width_(width) {}

  std::int64_t size() const { return size_; }

  /// Calls visit(row, col, value) for the entries from `first` to before `end`.
  template <class Visit>
  void each(std::int64_t first, std::int64_t end, Visit visit) const {
    if (first >= end) return;
    std::int64_t lane =
        is_sparse() ? std::upper_bound(offsets_, offsets_ + lanes_, first) - offsets_ - 1 : first / width_;
    for (std::int64_t at = first; at < end; ++at) {
      while (at >= start(lane + 1)) ++lane;
      visit(is_sparse() ? lane : at - start(lane), is_sparse() ? columns_[at] : lane, value(at));
    }
  }

  /// Empty if nothing is stored there.
  std::optional<number> find(std::int64_t row, std::int64_t col) const {
    if (!is_sparse()) return value(start(col) + row);
    const std::int64_t* const end = columns_ + start(row + 1);
    const std::int64_t* const found = std::lower_bound(columns_ + start(row), end, col);
    return found != end && *found == col ? std::optional(value(found - columns_)) : std::nullopt;
  }

 private:
  bool is_sparse() const { return offsets_ != nullptr; }
  std::int64_t start(std::int64_t lane) const { return is_sparse() ? offsets_[lane] : lane * width_; }
  number value(std::int64_t at) const {
    return is_complex_ ? number(values_[2 * at], values_[2 * at + 1]) : values_[at];
  }

  array value_array_;
  array offset_array_;
  array column_array_;
  const double* values_;
  const std::int64_t* offsets_ = nullptr;
  const std::int64_t* columns_ = nullptr;
  bool is_complex_;
  std::int64_t size_;
  std::int64_t lanes_;
  std::int64_t width_;
};

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

bool is_listed(const file_header& header, std::int64_t row, std::int64_t col) {
  return row >= first_listed_row(header.symmetry, col);
}

/// Why the file could not give this entry back; null if it could.
const char* misfit(const entry_list& entries, const file_header& header, std::int64_t row, std::int64_t col,
                   number value) {
  const bool is_pattern = header.field == file_field::pattern;
  if (header.field != file_field::complex && !is_pattern && value.imag() != 0) return "is not real";
  if (header.field == file_field::integer) {
    if (value.real() != std::floor(value.real())) return "is not a whole number";
    if (std::abs(value.real()) >= 0x1p63) return "is too large for a 64-bit integer";
  }
  if (header.symmetry == file_symmetry::general) return nullptr;
  const std::optional<number> across = entries.find(col, row);
  if (is_pattern) return across ? nullptr : "has no mirror image";
  const number implied = mirror(header.symmetry, across.value_or(0));
  // A NaN is its own mirror image, but cannot stand where the symmetry demands a zero.
  const bool fits = row == col && header.symmetry != file_symmetry::symmetric
                        ? value.imag() == implied.imag() &&
                              (header.symmetry == file_symmetry::hermitian || value.real() == implied.real())
                        : same(value.real(), implied.real()) && same(value.imag(), implied.imag());
  return fits ? nullptr : "does not match its mirror image";
}

/// How many entries the file will list. Throws, for the first of them, if it could not give all back.
std::int64_t check_and_count(const entry_list& entries, const file_header& header) {
  struct tally {
    std::int64_t listed = 0;
    std::string fault;
  };
  std::vector<tally> tallies(static_cast<std::size_t>(divide_up(entries.size(), piece_entries)));
  for_ranges(std::ssize(tallies), 1, [&](std::int64_t first, std::int64_t end) {
    tally own;
    entries.each(first * piece_entries, std::min(end * piece_entries, entries.size()),
                 [&](std::int64_t row, std::int64_t col, number value) {
                   own.listed += is_listed(header, row, col) ? 1 : 0;
                   const char* const cause = misfit(entries, header, row, col, value);
                   if (cause != nullptr && own.fault.empty()) {
                     own.fault = fmt::format("the entry at ({}, {}) {}", row, col, cause);
                   }
                 });
    tallies[static_cast<std::size_t>(first)] = own;
  });
  std::int64_t listed = 0;
  for (const tally& part : tallies) {
    if (!part.fault.empty()) {
      fail<value_error>(operation, "{}, so the file cannot be {} {}", part.fault, to_string(header.field),
                        to_string(header.symmetry));
    }
    listed += part.listed;
  }
  return listed;
}

std::string_view format_entries(const entry_list& entries, const file_header& header, std::int64_t first,
                                std::string& space) {
  const std::int64_t end = std::min(first + piece_entries, entries.size());
  space.resize(static_cast<std::size_t>((end - first) * longest_line));
  char* next = space.data();
  // For a float this gives the fewest digits that read back as it.
  const auto put = [&](auto word) {
    next = std::to_chars(next, space.data() + space.size(), word).ptr;
    *next++ = ' ';
  };
  entries.each(first, end, [&](std::int64_t row, std::int64_t col, number value) {
    if (!is_listed(header, row, col)) return;
    if (header.format == file_format::coordinate) {
      put(row + 1);
      put(col + 1);
    }
    if (header.field == file_field::integer) put(static_cast<std::int64_t>(value.real()));
    if (header.field == file_field::real || header.field == file_field::complex) put(value.real());
    if (header.field == file_field::complex) put(value.imag());
    next[-1] = '\n';
  });
  return {space.data(), next};
}

file_header header_for(const dims& shape, file_format format, dtype type, const write_options& options) {
  refuse_if_recording(operation, "it writes a file");
  file_field natural = is_floating(type) ? file_field::real : file_field::integer;
  if (is_complex(type)) natural = file_field::complex;
  const file_field field = options.field.value_or(natural);
  if (options.symmetry != file_symmetry::general && shape[0] != shape[1]) {
    fail<shape_error>(operation, "a {} matrix must be square, not {}", to_string(options.symmetry), shape);
  }
  if (field == file_field::pattern && format == file_format::array) {
    fail<value_error>(operation, "an array file cannot have the field 'pattern'");
  }
  if (field == file_field::pattern && options.symmetry == file_symmetry::skew_symmetric) {
    fail<value_error>(operation, "a pattern has no signs, so it cannot be skew-symmetric");
  }
  if (options.comment.size() >= text_source::block_bytes / 2) {
    fail<value_error>(operation, "the comment is over the limit of 256 KiB");
  }
  // The format keeps the word "hermitian" for complex files.
  const bool plainly_symmetric = options.symmetry == file_symmetry::hermitian && field != file_field::complex;
  return {.rows = shape[0],
          .cols = shape[1],
          .format = format,
          .field = field,
          .symmetry = plainly_symmetric ? file_symmetry::symmetric : options.symmetry,
          .comment = options.comment};
}

void write_entries(const std::string& path, const entry_list& entries, file_header header) {
  header.entries = check_and_count(entries, header);
  const std::string top = format_header(header);
  write_text(operation, path, 1 + divide_up(entries.size(), piece_entries),
             [&](std::int64_t index, std::string& space) -> std::string_view {
               if (index == 0) return top;
               return format_entries(entries, header, (index - 1) * piece_entries, space);
             });
}

/// Values pass through float64, as they do when they are read.
void refuse_rounded_integers(const array& x) {
  if (x.dtype() != int64 && x.dtype() != uint64) return;
  const array rounded = x.astype(float64);
  if (holds_anywhere(rounded.astype(x.dtype()) != x || rounded >= 0x1p63)) {
    fail<value_error>(operation, "the array holds an integer that float64 would round; save() it instead");
  }
}

}  // namespace
}  // namespace ingot::detail::sparse

namespace ingot::sparse {

using namespace detail::sparse;

void write(const std::string& path, const matrix& a, const write_options& options) {
  const file_header header = header_for(a.shape(), file_format::coordinate, a.dtype(), options);
  write_entries(path, entry_list(csr_of(a)), header);
}

void write(const std::string& path, const array& x, const write_options& options) {
  if (x.ndim() != 1 && x.ndim() != 2) {
    detail::fail<shape_error>(operation, "shape {} is neither a vector nor a matrix", x.shape());
  }
  const file_header header =
      header_for({x.shape(0), x.ndim() == 1 ? 1 : x.shape(1)}, file_format::array, x.dtype(), options);
  refuse_rounded_integers(x);
  write_entries(path, entry_list(ingot::transpose(x), header.cols, header.rows), header);
}

}  // namespace ingot::sparse
