#pragma once

#include "sparse/csr.hpp"

namespace ingot::detail::sparse {

struct storage {
  ingot::sparse::format kind;
  /// In CSC format, the transpose.
  csr compressed;
};

struct access {
  static const storage& of(const ingot::sparse::matrix& a);
  static ingot::sparse::matrix make(storage stored);
};

}  // namespace ingot::detail::sparse
