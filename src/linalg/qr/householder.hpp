#pragma once

#include "ingot/array.hpp"

namespace ingot::detail::dense::qr {

/// Multiplies the target in place by reflections that are stored as LAPACK's geqrf leaves them.
void apply_reflections(const array& packed, const array& taus, const array& target);

/// QR by reflections, for a batch of any shape. Nothing here waits for the device. Q is the product of the
/// reflections, with its columns' signs changed so that R's diagonal is not negative.
class householder {
 public:
  /// a has one of the solvers' types.
  explicit householder(const array& a);

  /// The first `rows` of R.
  array r(std::int64_t rows) const;
  /// The first `columns` of Q, which are at least as many as the reflections.
  array q(std::int64_t columns) const;
  /// Those columns of Q, as many as b has rows, times b.
  array multiply(const array& b) const;
  /// The first `rows` of Q* b.
  array multiply_adjoint(const array& b, std::int64_t rows) const;
  /// Numbers along the last axis whose product is a square matrix's determinant.
  array determinant_terms() const;

  void convert(dtype type);

 private:
  /// Of R's first `count` rows, as LAPACK leaves it.
  array signs(std::int64_t count) const;

  /// As LAPACK's geqrf leaves them, in either order of storage.
  array packed_;
  array taus_;
};

}  // namespace ingot::detail::dense::qr
