#include "algorithm/arguments.hpp"
#include "algorithm/compaction.hpp"
#include "core/fail.hpp"
#include "fusion/reduction.hpp"
#include "ingot/algorithm.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/indexing.hpp"
#include "ingot/reduction.hpp"

namespace ingot {

using namespace detail;
using namespace detail::algorithm;

namespace {

array mask_for(const char* operation, const array& x, const array& mask) {
  if (mask.dtype() != boolean) fail<type_error>(operation, "the mask must be boolean, not {}", mask.dtype());
  return broadcast_like(operation, "mask", mask, x);
}

}  // namespace

array copy_if(const array& x, const array& mask) {
  return compaction("copy_if", mask_for("copy_if", x, mask)).selected(x);
}

partition_result stable_partition(const array& x, const array& mask) {
  const compaction flags("stable_partition", mask_for("stable_partition", x, mask));
  return {flags.partitioned(x), flags.count().copy()};
}

array find_if(const array& x, const array& mask) {
  return first_true("find_if", mask_for("find_if", x, mask));
}

array find(const array& x, operand value) { return find_if(x, x == std::move(value)); }

array count_if(const array& x, const array& mask) { return count_nonzero(mask_for("count_if", x, mask)); }

array count(const array& x, operand value) { return count_if(x, x == std::move(value)); }

array flatnonzero(const array& x) { return compaction("flatnonzero", x).positions(); }

std::vector<array> nonzero(const array& x) {
  if (x.ndim() == 0) fail<shape_error>("nonzero", "an array of rank 0 has no coordinates");
  std::vector<array> coordinates(x.ndim());
  array rest = compaction("nonzero", x).positions();
  for (int axis = x.ndim() - 1; axis > 0; --axis) {
    coordinates[axis] = rest % x.shape(axis);
    rest = floor_divide(rest, x.shape(axis));
  }
  coordinates[0] = rest;
  return coordinates;
}

}  // namespace ingot
