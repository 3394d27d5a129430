#pragma once

#include "ingot/linalg/factor.hpp"
#include "linalg/qr/factors.hpp"

namespace ingot::detail::dense {

/// What takes over where elimination fails: QR, which has no growth, of square matrices whose rows and then
/// columns are scaled by powers of two to entries near 1.
class equilibrated_qr final : public linalg::factorization {
 public:
  /// a has a solver's type, and is not empty.
  explicit equilibrated_qr(const array& a);

  array solutions(const array& b, bool transposed) const override;
  array determinant_terms() const override;

 private:
  /// The exponents that were taken out, as a column and as a row.
  array of_rows_;
  array of_columns_;
  qr::factors factors_;
};

}  // namespace ingot::detail::dense
