#pragma once

#include <optional>

#include "ingot/linalg/qr.hpp"
#include "linalg/qr/householder.hpp"

namespace ingot::detail::dense::qr {

/// A = Q R by whichever method suits. Q is square if the mode is complete, and otherwise has min(m, n)
/// columns.
class factors {
 public:
  /// It may read a for as long as it lives, unless own_q() is called.
  factors(const array& a, const linalg::qr_options& options);

  /// Stores Q, if it has so far been a product.
  void own_q();
  /// The same factors in a type that is no narrower.
  factors as(dtype type) const;

  const array& r() const { return r_; }
  array q() const;
  /// Q b and Q* b, where b has the factors' type and the whole batch.
  array multiply(const array& b) const;
  array multiply_adjoint(const array& b) const;
  /// Only of square matrices.
  array determinant_terms() const { return reflections_.value().determinant_terms(); }

  /// R's leading square. This and the rest are only for matrices that are not wide.
  array triangle() const;
  /// Solves with that or its adjoint in place, and returns b.
  array solve_triangle(bool adjoint, array b) const;
  /// The x that minimises |A x - b|.
  array least_squares(const array& b) const;
  /// The least x for which A* x = b.
  array least_norm(const array& b) const;
  /// One of those two, with A's conjugate if asked.
  array solve_tall(const array& b, bool underdetermined, bool conjugated) const;

 private:
  array r_;
  std::optional<householder> reflections_;
  /// Without those, Q is the basis, times the finish if there is one.
  array basis_;
  std::optional<array> finish_;
};

}  // namespace ingot::detail::dense::qr
