#include <algorithm>

#include "blas/routine/arguments.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/views.hpp"

// Products with no sum, which stay pending.
namespace ingot {

using namespace detail;

namespace {

/// The batch axes of the result, for operands whose last `rank` axes are their own.
dims common_batch(std::string_view operation, const array& a, const array& b, int rank) {
  require_same_device(operation, a.device(), b.device());
  return broadcast(operation, leading_axes(a.shape(), rank), leading_axes(b.shape(), rank));
}

array at_least_matrix(const array& x) { return x.ndim() >= 2 ? x : at_least_matrix(expand_dims(x)); }

}  // namespace

array outer(const array& a, const array& b) {
  require_rank("outer", "a", a, 1);
  require_rank("outer", "b", b, 1);
  common_batch("outer", a, b, 1);
  return expand_dims(a, -1) * expand_dims(b, -2);
}

array kron(const array& a, const array& b) {
  const array left = at_least_matrix(a);
  const array right = at_least_matrix(b);
  dims shape = common_batch("kron", left, right, 2);
  for (const int axis : {-2, -1}) {
    std::int64_t length = 0;
    if (__builtin_mul_overflow(left.shape(axis), right.shape(axis), &length))
      fail<size_error>("kron", "the product of shapes {} and {} is too large", a.shape(), b.shape());
    if (std::max(a.ndim(), b.ndim()) >= -axis) shape.push_back(length);
  }
  return reshape(left(ellipsis, slice(), newaxis, slice(), newaxis) *
                     right(ellipsis, newaxis, slice(), newaxis, slice()),
                 shape);
}

}  // namespace ingot
