#pragma once

#include <functional>
#include <memory>

#include "ingot/sparse/matrix.hpp"

namespace ingot::detail::iterative {
class linear_map;
}  // namespace ingot::detail::iterative

// Linear operators, and the simplest preconditioners.
namespace ingot::sparse {

class factorization;
class incomplete_factorization;

/// What a caller's function works on, and what it is like.
struct function_options {
  ingot::dtype dtype = float64;
  ingot::device device = default_device();
  /// False for an inner iteration, say. Only the flexible methods then take it as a preconditioner.
  bool linear = true;
  /// False if CG and MINRES must refuse it as a preconditioner.
  bool hermitian = true;
};

/// Anything that takes a vector to a vector: a matrix, or a preconditioner, which stands for an inverse.
/// Copying it copies no data, and threads may share it.
class INGOT_API linear_operator {
 public:
  /// A handle to nothing; any use but assignment throws.
  linear_operator() = default;
  linear_operator(const matrix& a);
  /// It shares the array's data, if that is of one of the four types that a sparse matrix may have.
  linear_operator(const array& a);
  /// These two stand for the inverse of the matrix that was factored.
  linear_operator(const incomplete_factorization& factors);
  linear_operator(const factorization& factors);
  /// The function gets a vector of the options' type, which it must not write, and returns one.
  linear_operator(const dims& shape, std::function<array(const array&)> function,
                  const function_options& options = {});
  explicit linear_operator(std::shared_ptr<const detail::iterative::linear_map> map) : map_(std::move(map)) {}

  std::int64_t rows() const;
  std::int64_t cols() const;
  dims shape() const { return {rows(), cols()}; }
  ingot::dtype dtype() const;
  ingot::device device() const;

  /// Applies it to a vector, or to each column of a matrix. Types promote.
  array operator()(const array& x) const;

  const std::shared_ptr<const detail::iterative::linear_map>& map() const { return map_; }

 private:
  std::shared_ptr<const detail::iterative::linear_map> map_;
};

/// The inverse of a's diagonal. It throws singular_error, naming the row, if an entry is zero or missing.
INGOT_API linear_operator jacobi(const matrix& a);

/// The inverse of a's diagonal blocks of this order, of which the last may be smaller. It throws
/// singular_error, naming the rows, if a block has none.
INGOT_API linear_operator block_jacobi(const matrix& a, int size);

}  // namespace ingot::sparse
