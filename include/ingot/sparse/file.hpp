#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ingot/sparse/matrix.hpp"

// Matrix Market files, plain or gzip.
namespace ingot::sparse {

enum class file_format { coordinate, array };
enum class file_field { real, integer, complex, pattern };
enum class file_symmetry { general, symmetric, skew_symmetric, hermitian };

/// The word for it in a file's first line.
INGOT_API const char* to_string(file_format value);
INGOT_API const char* to_string(file_field value);
INGOT_API const char* to_string(file_symmetry value);

/// What a file says about itself.
struct file_header {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  /// How many entries it lists. Those that a symmetry implies are not counted.
  std::int64_t entries = 0;
  file_format format = file_format::coordinate;
  file_field field = file_field::real;
  file_symmetry symmetry = file_symmetry::general;
  /// The comment lines above the sizes, each without its first %, joined by newlines.
  std::string comment{};
};

/// Reads no further than the sizes, so it does not check the entries.
INGOT_API file_header read_header(const std::string& path);

struct read_options {
  ingot::device device = default_device();
  /// The most rows (for read) or elements (for read_dense) that may be stored beyond the file's entries.
  /// It keeps a few bytes of header from taking all memory.
  std::int64_t max_unlisted = std::int64_t{1} << 27;
};

/// A CSR matrix of float64 or complex128. Entries at one place add, and zeros are kept.
INGOT_API matrix read(const std::string& path, const read_options& options = {});
/// The same as an array of two axes.
INGOT_API array read_dense(const std::string& path, const read_options& options = {});

struct write_options {
  /// By default, that of the element type. One that would change a value is refused, except `pattern`.
  std::optional<file_field> field{};
  /// Any other lists the lower triangle alone, and is refused unless the matrix has that symmetry exactly.
  file_symmetry symmetry = file_symmetry::general;
  std::string comment{};
};

/// Writes a coordinate file, with gzip if the path ends in ".gz". The path holds either its old content or
/// all of the new.
INGOT_API void write(const std::string& path, const matrix& a, const write_options& options = {});
/// Writes an array file in the same way. A vector is one column.
INGOT_API void write(const std::string& path, const array& x, const write_options& options = {});

}  // namespace ingot::sparse
