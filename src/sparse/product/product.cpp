#include "ingot/sparse/product.hpp"

#include "blas/coefficient.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "fusion/assign.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"
#include "sparse/product/multiply.hpp"
#include "sparse/product/plan.hpp"

namespace ingot {
namespace {

using detail::as_type, detail::check_coefficient, detail::check_writable, detail::check_writable_as;
using detail::fail, detail::packed, detail::require_same_device;
using detail::sparse::csr_of;
using detail::sparse::multiply_dense;

enum class side : std::uint8_t { left, right };

/// A sparse matrix on one side of a dense array, checked.
struct dense_product {
  const ingot::sparse::matrix& a;
  side place;
  /// The axis of the array that is summed over.
  int axis;
  dims shape;
  dtype type;

  dense_product(std::string_view operation, const ingot::sparse::matrix& matrix, side on, const array& x)
      : a(matrix),
        place(on),
        axis(on == side::left ? std::max(x.ndim() - 2, 0) : x.ndim() - 1),
        shape(x.shape()),
        type(result_type(a.dtype(), x.dtype())) {
    const bool left = place == side::left;
    require_same_device(operation, left ? a.device() : x.device(), left ? x.device() : a.device());
    if (x.ndim() == 0 || shape[axis] != (left ? a.cols() : a.rows())) {
      fail<shape_error>(operation, "shapes {} and {} do not align", left ? a.shape() : shape,
                        left ? shape : a.shape());
    }
    shape[axis] = left ? a.rows() : a.cols();
  }

  /// For arrays whose summed axis has been moved to the front.
  void run(const operand& alpha, const array& x, const operand& beta, const array& y) const {
    if (y.size() == 0) return;
    multiply_dense(alpha, place == side::left ? csr_of(a) : transposed(csr_of(a)), x, beta, y);
  }

  array with_axis_first(const array& x) const { return axis == 0 ? x : moveaxis(x, axis, 0); }
};

array new_product(const ingot::sparse::matrix& a, side place, const array& x) {
  const dense_product work("matmul", a, place, x);
  if (x.ndim() <= 2) {
    array y = empty(work.shape, work.type, x.device());
    work.run(1, work.with_axis_first(x), 0, work.with_axis_first(y));
    return y;
  }
  // The matrices of a batch are just more columns.
  const array moved = work.with_axis_first(x);
  dims shape = moved.shape();
  shape[0] = work.shape[work.axis];
  const array y = empty(shape, work.type, x.device());
  if (y.size() > 0) {
    const std::int64_t width = y.size() / shape[0];
    work.run(1, reshape(moved, {moved.shape(0), width}), 0, reshape(y, {shape[0], width}));
  }
  return packed(moveaxis(y, 0, work.axis), work.type);
}

void update(const operand& alpha, const ingot::sparse::matrix& a, side place, const array& x,
            const operand& beta, const array& y) {
  const dense_product work("gemm", a, place, x);
  require_same_device("gemm", x.device(), y.device());
  if (x.ndim() > 2) fail<shape_error>("gemm", "x must be a vector or a matrix, not of shape {}", x.shape());
  if (y.shape() != work.shape) {
    fail<shape_error>("gemm", "the product has shape {}, but y has shape {}", work.shape, y.shape());
  }
  check_writable("gemm", y);
  check_writable_as("gemm", work.type, y.dtype());
  const dtype type = result_type(work.type, y.dtype());
  check_coefficient("gemm", "alpha", alpha, type, y.device());
  check_coefficient("gemm", "beta", beta, type, y.device());
  const array target = as_type(y, type);
  work.run(alpha, work.with_axis_first(x), beta, work.with_axis_first(target));
  if (type != y.dtype()) array(y).assign(target);
}

}  // namespace

array matmul(const sparse::matrix& a, const array& x) { return new_product(a, side::left, x); }

array matmul(const array& x, const sparse::matrix& a) { return new_product(a, side::right, x); }

void sparse::gemm(const operand& alpha, const matrix& a, const array& x, const operand& beta,
                  const array& y) {
  update(alpha, a, side::left, x, beta, y);
}

void sparse::gemm(const operand& alpha, const array& x, const matrix& a, const operand& beta,
                  const array& y) {
  update(alpha, a, side::right, x, beta, y);
}

void sparse::prepare(const matrix& a) { detail::sparse::prepared_plan(csr_of(a)); }

}  // namespace ingot
