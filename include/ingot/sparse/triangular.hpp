#pragma once

#include <memory>

#include "ingot/array.hpp"
#include "ingot/sparse/matrix.hpp"

namespace ingot::detail::sparse {
struct incomplete_factors;
}  // namespace ingot::detail::sparse

// A right side is a vector, or a matrix with one in each column. Types promote, and results repeat bit for
// bit.
namespace ingot::sparse {

struct solve_triangular_options {
  /// Which triangle of a counts. The other is ignored.
  bool upper = false;
  /// Take the diagonal as ones, whatever it holds.
  bool unit_diagonal = false;
};

/// The x of a x = b. It throws singular_error, naming the row, if a diagonal entry is zero or missing. Only
/// the first solve with a matrix waits for the device.
INGOT_API array solve_triangular(const matrix& a, const array& b,
                                 const solve_triangular_options& options = {});

/// Triangular factors with no entry where a has none, whose product equals a wherever a has one. Copying it
/// copies no data, and threads may share it.
class INGOT_API incomplete_factorization {
 public:
  /// A handle to nothing; any use but assignment throws.
  incomplete_factorization() = default;
  explicit incomplete_factorization(std::shared_ptr<const detail::sparse::incomplete_factors> factors)
      : factors_(std::move(factors)) {}

  /// The x of l u x = b. It does not wait for the device.
  array solve(const array& b) const;

  matrix l() const;
  matrix u() const;

 private:
  friend class linear_operator;

  const detail::sparse::incomplete_factors& factors() const;

  std::shared_ptr<const detail::sparse::incomplete_factors> factors_;
};

/// ILU(0), with no pivoting: l has ones on its diagonal. It throws singular_error, naming the row, if a pivot
/// is missing, zero or not finite.
INGOT_API incomplete_factorization ilu0(const matrix& a);

/// IC(0) of the Hermitian matrix that has a's lower triangle: u is l's conjugate transpose. A pivot that is
/// not positive is an error too.
INGOT_API incomplete_factorization ic0(const matrix& a);

}  // namespace ingot::sparse
