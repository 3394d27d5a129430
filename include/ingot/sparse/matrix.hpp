#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "ingot/array.hpp"

namespace ingot::detail::sparse {
struct storage;
struct access;
}  // namespace ingot::detail::sparse

// The sparse matrix and its formats.
namespace ingot::sparse {

enum class format { csr, csc, coo, ell, hybrid, bsr };

struct format_options {
  /// The slots in each row of the ELL or hybrid format. By default, ELL has as many as the longest row needs,
  /// and hybrid as many as a third of the rows would fill.
  std::optional<std::int64_t> width{};
  /// The rows and columns of a block of the BSR format, which needs them. They must divide the matrix's.
  dims block{};
};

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

  /// Each of these returns this matrix if nothing would change. The first two keep the format.
  matrix to(ingot::device where) const;
  matrix astype(ingot::dtype type) const;
  matrix asformat(sparse::format kind, const format_options& options = {}) const;

  /// The stored values as a vector, in the format's order and with its padding. They cannot be written.
  array values() const;
  /// The same pattern with other values. What was worked out from the pattern is kept.
  matrix with_values(const array& values) const;

 private:
  friend struct detail::sparse::access;

  std::shared_ptr<const detail::sparse::storage> storage_;
};

/// A CSC matrix gives a CSR one with the same arrays, and any other gives CSC.
INGOT_API matrix transpose(const matrix& a);
INGOT_API matrix conj(const matrix& a);
/// The conjugate transpose.
INGOT_API matrix adjoint(const matrix& a);

INGOT_API const char* to_string(format kind);
/// A line of facts, and then the entries, with the middle of a long list left out.
INGOT_API std::string to_string(const matrix& a);
INGOT_API std::ostream& operator<<(std::ostream& out, const matrix& a);

/// Prints a format, a method, an ordering or any other choice that has a to_string().
template <class Traits, class Choice>
requires std::is_enum_v<Choice> && requires(Choice choice) { to_string(choice); }
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, Choice choice) {
  return out << to_string(choice);
}

}  // namespace ingot::sparse

namespace ingot {

using sparse::conj;
using sparse::transpose;

}  // namespace ingot
