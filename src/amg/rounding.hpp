#pragma once

#include <optional>

#include "amg/transfer.hpp"

namespace ingot::detail::amg {

/// Follows the rounding errors of the products from level to level, which would otherwise swamp the smallest
/// eigenvalues.
class rounding {
 public:
  /// If `exact`, the finest matrix before it was rounded to single precision, is given, every level's rows
  /// are made to add up as they would in double precision. That needs prolongations that keep constants.
  rounding(const csr& finest, std::optional<csr> exact);

  /// Mends the diagonal of `coarse`, which is r fine p and is not yet shared. Returns whether any of it was
  /// lost.
  bool carry(const csr& fine, const csr& p, const csr& r, bool keeps_constants, const csr& coarse);

  /// For each row of the last level, the sum of the finest diagonal entries that it stands for.
  const array& masses() const { return masses_; }
  /// What its diagonal still lacks, in double precision.
  const std::optional<array>& defects() const { return defects_; }
  /// An eigenvalue below this share of the masses may be nothing but error.
  double cutoff() const { return cutoff_; }

 private:
  array masses_;
  std::optional<csr> exact_;
  std::optional<array> defects_;
  double cutoff_;
};

}  // namespace ingot::detail::amg
