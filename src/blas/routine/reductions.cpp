#include <algorithm>

#include "blas/epilogue.hpp"
#include "blas/routine/arguments.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "fusion/compose.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"

// The routines that are one fused reduction.
namespace ingot {

using namespace detail;

namespace {

/// `axis` is negative.
array inner_product(std::string_view operation, const array& x, const array& y, bool conjugate, int axis) {
  require_same_device(operation, x.device(), y.device());
  if (std::min(x.ndim(), y.ndim()) < -axis || x.shape(axis) != y.shape(axis)) {
    fail<shape_error>(operation, "shapes {} and {} do not align along axis {}", x.shape(), y.shape(), axis);
  }
  broadcast(operation, x.shape(), y.shape());
  const dtype type = result_type(x.dtype(), y.dtype());
  return composed([&] {
    if (type == boolean) return any(x && y, {.axis = axis});
    const dtype sums = accumulator_type(type);
    const array terms = as_type(conjugate && is_complex(x.dtype()) ? conj(x) : x, sums) * as_type(y, sums);
    return as_type(sum(terms, {.axis = axis, .dtype = sums}), type);
  });
}

void check_measurable(std::string_view operation, const array& x) {
  require_rank(operation, "x", x, 1);
  if (x.dtype() <= uint64)
    fail<type_error>(operation, "x must be floating-point or complex, not {}", x.dtype());
}

/// BLAS's cheap measure of size.
array magnitudes(const array& x) { return is_complex(x.dtype()) ? abs(real(x)) + abs(imag(x)) : abs(x); }

}  // namespace

array vecdot(const array& a, const array& b, const vecdot_options& options) {
  const int rank = std::max(a.ndim(), b.ndim());
  return inner_product("vecdot", a, b, true, normalize_axis("vecdot", options.axis, rank) - rank);
}

array trace(const array& x, const trace_options& options) {
  require_rank("trace", "x", x, 2);
  return sum(diagonal(x, {.offset = options.offset}), {.axis = -1, .dtype = options.dtype});
}

array blas::dot(const array& x, const array& y) { return inner_product("dot", x, y, false, -1); }

array blas::dotc(const array& x, const array& y) { return inner_product("dotc", x, y, true, -1); }

array blas::nrm2(const array& x) {
  check_measurable("nrm2", x);
  return linalg::vector_norm(x, {.axis = -1});
}

array blas::asum(const array& x) {
  check_measurable("asum", x);
  return composed([&] { return sum(magnitudes(x), {.axis = -1}); });
}

array blas::iamax(const array& x) {
  check_measurable("iamax", x);
  if (x.shape(-1) == 0) return full(leading_axes(x.shape(), 1), -1, int64, x.device());
  return composed([&] { return argmax(magnitudes(x), {.axis = -1}); });
}

}  // namespace ingot
