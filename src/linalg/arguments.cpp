#include "linalg/arguments.hpp"

#include <functional>
#include <numeric>

#include "blas/routine/library.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/views.hpp"

namespace ingot::detail::dense {

array adjoint_of(const array& x) {
  return is_complex(x.dtype()) ? conj(matrix_transpose(x)) : matrix_transpose(x);
}

void require_matrices(std::string_view operation, const array& a) {
  if (a.ndim() < 2) fail<shape_error>(operation, "shape {} holds no matrix", a.shape());
  check_blas_lengths(operation, a);
}

void require_square(std::string_view operation, const array& a) {
  require_matrices(operation, a);
  if (a.shape(-2) != a.shape(-1))
    fail<shape_error>(operation, "the matrices of shape {} are not square", a.shape());
}

dims batched(dims batch, const dims& lengths) {
  for (const std::int64_t length : lengths) batch.push_back(length);
  return batch;
}

array per_matrix(const array& values) { return expand_dims(expand_dims(values, -1), -1); }

array as_batch(const array& a) {
  if (a.ndim() == 3) return a;
  const std::int64_t items =
      std::accumulate(a.shape().begin(), a.shape().end() - 2, std::int64_t{1}, std::multiplies());
  return reshape(a, {items, a.shape(-2), a.shape(-1)});
}

array column_major_copy(const array& a, dtype type) {
  return matrix_transpose(eval(matrix_transpose(a).astype(type)));
}

right_side::right_side(std::string_view operation, const dims& batch, std::int64_t rows, device where,
                       const array& b)
    : is_vector_(b.ndim() == 1) {
  require_same_device(operation, where, b.device());
  if (b.ndim() == 0 || b.shape(is_vector_ ? -1 : -2) != rows) {
    fail<shape_error>(operation, "a right side of shape {} does not fit matrices of {} rows", b.shape(),
                      rows);
  }
  matrices_ = is_vector_ ? expand_dims(b, -1) : b;
  require_matrices(operation, matrices_);
  const dims shape =
      batched(broadcast(operation, batch, batch_shape(matrices_)), {rows, matrices_.shape(-1)});
  if (shape != matrices_.shape()) matrices_ = broadcast_to(matrices_, shape);
}

array right_side::shaped(const array& x) const { return is_vector_ ? squeeze(x, -1) : x; }

}  // namespace ingot::detail::dense
