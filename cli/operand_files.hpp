#pragma once

#include <optional>
#include <string>

#include "ingot/sparse/file.hpp"

// The matrices and arrays of `ingot solve`, in the format that a file's name ends in.
namespace ingot::cli {

/// A matrix's header comes first, so that a mistake in another argument need not wait for a long read.
class matrix_file {
 public:
  explicit matrix_file(std::string path);

  /// For a .npz file, that of a Matrix Market file with the same entries.
  const sparse::file_header& header() const { return header_; }
  /// CSR, of float64 or complex128.
  sparse::matrix read() const;

 private:
  std::string path_;
  sparse::file_header header_;
  /// A .npz file has no header apart from its arrays.
  std::optional<sparse::matrix> loaded_;
};

/// A .npz file holds one array, or a sparse matrix. In the formats that have no vectors, one column is one.
array read_array(const std::string& path);

/// Throws unless write_array knows the name's ending.
void check_array_ending(const std::string& path);
void write_array(const std::string& path, const array& x);

}  // namespace ingot::cli
