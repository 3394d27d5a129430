#pragma once

#include <cstdint>
#include <memory>

#include "ingot/array.hpp"

namespace ingot::detail::sparse {
struct storage;
struct access;
}  // namespace ingot::detail::sparse

namespace ingot::sparse {

enum class format : std::uint8_t { csr, csc, coo, ell, hybrid, bsr };

/// A sparse matrix of float32, float64, complex64 or complex128 on one device. It never changes once made, so
/// copying it copies no data, and threads may share it.
class INGOT_API matrix {
 public:
  /// A handle to nothing; any use but assignment throws.
  matrix() = default;

  std::int64_t rows() const;
  std::int64_t cols() const;
  dims shape() const { return {rows(), cols()}; }
  /// How many entries are stored, zeros among them.
  std::int64_t nnz() const;
  ingot::dtype dtype() const;
  ingot::device device() const;
  sparse::format format() const;

  matrix to(ingot::device where) const;
  matrix astype(ingot::dtype type) const;

  /// The stored values, in the format's order. They cannot be written.
  array values() const;
  /// The same pattern with other values. What was worked out from the pattern is kept.
  matrix with_values(const array& values) const;

 private:
  friend struct detail::sparse::access;

  std::shared_ptr<const detail::sparse::storage> storage_;
};

/// A CSR matrix gives a CSC one with the same arrays, and the reverse.
INGOT_API matrix transpose(const matrix& a);
INGOT_API matrix conj(const matrix& a);
/// The conjugate transpose.
INGOT_API matrix adjoint(const matrix& a);

}  // namespace ingot::sparse

namespace ingot {

using sparse::conj;
using sparse::transpose;

}  // namespace ingot
