#pragma once

#include <complex>
#include <cstdint>
#include <string>

#include "ingot/sparse/file.hpp"
#include "sparse/file/text_source.hpp"

namespace ingot::detail::sparse {

using file_field = ingot::sparse::file_field;
using file_format = ingot::sparse::file_format;
using file_header = ingot::sparse::file_header;
using file_symmetry = ingot::sparse::file_symmetry;

/// A Matrix Market file that has been read up to its entries.
struct market_file {
  market_file(std::string_view operation, const std::string& path);

  text_source text;
  file_header header;
  /// The number of the line with the sizes, from 1.
  std::int64_t size_line = 0;
};

/// The lines before the entries.
std::string format_header(const file_header& header);

/// The first row that an array file lists of a column.
constexpr std::int64_t first_listed_row(file_symmetry symmetry, std::int64_t column) {
  if (symmetry == file_symmetry::general) return 0;
  return symmetry == file_symmetry::skew_symmetric ? column + 1 : column;
}

/// How many values an array file lists before a column.
constexpr std::int64_t listed_before(const file_header& header, std::int64_t column) {
  if (header.symmetry == file_symmetry::general) return column * header.rows;
  return column * (header.rows - first_listed_row(header.symmetry, 0)) - column * (column - 1) / 2;
}

/// The value that a symmetry implies across the diagonal.
template <class Value>
Value mirror(file_symmetry symmetry, Value value) {
  if (symmetry == file_symmetry::skew_symmetric) return -value;
  if constexpr (!std::is_floating_point_v<Value>) {
    if (symmetry == file_symmetry::hermitian) return std::conj(value);
  }
  return value;
}

}  // namespace ingot::detail::sparse
