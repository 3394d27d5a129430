#include <algorithm>

#include "core/fail.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/views.hpp"
#include "manipulation/parts.hpp"

namespace ingot {
namespace {

dims with_leading_ones(dims values, int rank) {
  while (values.size() < rank) values.insert(0, 1);
  return values;
}

}  // namespace

array tile(const array& x, const dims& repetitions) {
  const int rank = std::max(x.ndim(), repetitions.size());
  const dims counts = with_leading_ones(repetitions, rank);
  const dims tile_shape = with_leading_ones(x.shape(), rank);
  dims shape = tile_shape;
  for (int axis = 0; axis < rank; ++axis) {
    if (counts[axis] < 0)
      detail::fail<value_error>("tile", "repetitions {} must not be negative", repetitions);
    if (__builtin_mul_overflow(tile_shape[axis], counts[axis], &shape[axis])) {
      detail::fail<size_error>("tile", "shape {} repeated {} times is too large", x.shape(), repetitions);
    }
  }
  array result = detail::new_result("tile", shape, x.dtype(), x.device());
  if (result.size() == 0) return result;

  // Seen as (which tile..., place in the tile...), the result is x broadcast: one launch.
  dims view_shape;
  dims view_strides;
  for (int axis = 0; axis < rank; ++axis) {
    if (counts[axis] == 1) continue;
    view_shape.push_back(counts[axis]);
    view_strides.push_back(tile_shape[axis] * result.strides()[axis]);
  }
  const bool needs_squeeze = view_shape.size() + x.ndim() > max_rank;
  for (int axis = rank - x.ndim(); axis < rank; ++axis) {
    if (needs_squeeze && tile_shape[axis] == 1) continue;
    view_shape.push_back(tile_shape[axis]);
    view_strides.push_back(result.strides()[axis]);
  }
  as_strided(result, view_shape, view_strides).assign(needs_squeeze ? squeeze(x) : x);
  return result;
}

}  // namespace ingot
