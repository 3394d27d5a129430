#include <algorithm>

#include "blas/product.hpp"
#include "core/shape.hpp"
#include "ingot/creation.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"

namespace ingot::detail {
namespace {

/// Parts start on a multiple of this where they are long enough, which keeps them aligned.
constexpr std::int64_t granule = 32;
/// Up to so many parts are added by the kernel that applies the epilogue.
constexpr std::int64_t max_fused_parts = 8;

/// `count` parts of x's inner axis, each `depth` long, along a new last batch axis.
array parts_of(const array& x, int inner_axis, std::int64_t first, std::int64_t count, std::int64_t depth) {
  dims shape = x.shape();
  dims strides = x.strides();
  const std::int64_t step = strides[x.ndim() + inner_axis];
  shape[x.ndim() + inner_axis] = depth;
  shape.insert(x.ndim() - 2, count);
  strides.insert(x.ndim() - 2, depth * step);
  return as_strided(x, shape, strides, first * step);
}

array total_of(const array& partials) {
  const std::int64_t count = partials.shape(0);
  if (count > max_fused_parts) return sum(partials, {.axis = 0, .dtype = partials.dtype()});
  array total = partials(0);
  for (std::int64_t i = 1; i < count; ++i) total = std::move(total) + partials(i);
  return total;
}

/// `whole` parts of this depth, and one more for what they leave.
void multiply_and_add(const product& work, std::int64_t whole, std::int64_t depth) {
  const std::int64_t rest = work.a.shape(-1) - whole * depth;

  dims shape = work.c.shape();
  shape.insert(0, whole + (rest > 0 ? 1 : 0));
  const array partials = empty(shape, accumulator_type(work.c.dtype()), work.c.device());
  product part = work;
  part.finish = {};
  part.method.split_k = 1;
  const auto multiply_parts = [&](std::int64_t first, std::int64_t count, std::int64_t length) {
    part.a = parts_of(work.a, -1, first * depth, count, length);
    part.b = parts_of(work.b, -2, first * depth, count, length);
    part.c = moveaxis(partials(slice(first, first + count)), 0, -3);
    multiply_prepared(part);
  };
  multiply_parts(0, whole, depth);
  if (rest > 0) multiply_parts(whole, 1, rest);
  finish_into(work.c, total_of(partials), work.finish);
}

}  // namespace

void multiply_in_parts(const product& work, std::int64_t parts) {
  const std::int64_t k = work.a.shape(-1);
  std::int64_t depth = std::max<std::int64_t>(k / parts, 1);
  if (k % parts != 0 && depth > granule * parts) depth -= depth % granule;
  multiply_and_add(work, std::min(parts, k / depth), depth);
}

void multiply_in_parts_of(const product& work, std::int64_t depth) {
  multiply_and_add(work, work.a.shape(-1) / depth, depth);
}

}  // namespace ingot::detail
