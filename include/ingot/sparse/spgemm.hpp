#pragma once

#include <memory>

#include "ingot/scalar.hpp"
#include "ingot/sparse/matrix.hpp"

// Sparse times sparse. A result is in CSR format, and has an entry wherever a product falls, even if the sum
// there is 0. It repeats bit for bit.
namespace ingot {

INGOT_API sparse::matrix matmul(const sparse::matrix& a, const sparse::matrix& b);

namespace sparse {

/// alpha a b + beta c, with the entries of both a b and c. A term whose factor is 0 gives zeros, even for
/// NaN.
INGOT_API matrix gemm(scalar alpha, const matrix& a, const matrix& b, scalar beta, const matrix& c);

/// The pattern of a product, worked out once for operands whose values change. A call throws value_error
/// unless its operands have the planned patterns. Copies share their data, and threads may share a plan.
class INGOT_API product_plan {
 public:
  /// For a b.
  product_plan(const matrix& a, const matrix& b);
  /// For that, and for alpha a b + beta c.
  product_plan(const matrix& a, const matrix& b, const matrix& c);

  matrix matmul(const matrix& a, const matrix& b) const;
  matrix gemm(scalar alpha, const matrix& a, const matrix& b, scalar beta, const matrix& c) const;

 private:
  struct state;

  std::shared_ptr<const state> state_;
};

}  // namespace sparse
}  // namespace ingot
