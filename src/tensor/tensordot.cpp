#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/tensor.hpp"
#include "tensor/plan.hpp"

namespace ingot {

using namespace detail;

array tensordot(const array& a, const array& b, int count, const einsum_options& options) {
  if (count < 0 || count > std::min(a.ndim(), b.ndim()))
    fail<index_error>("tensordot", "it cannot sum over {} axes of shapes {} and {}", count, a.shape(),
                      b.shape());
  dims a_axes;
  dims b_axes;
  for (int i = 0; i < count; ++i) {
    a_axes.push_back(i - count);
    b_axes.push_back(i);
  }
  return tensordot(a, b, a_axes, b_axes, options);
}

array tensordot(const array& a, const array& b, const dims& a_axes, const dims& b_axes,
                const einsum_options& options) {
  const dims in_a = normalize_axes("tensordot", a_axes, a.ndim());
  const dims in_b = normalize_axes("tensordot", b_axes, b.ndim());
  const auto have_one_length = [&](std::int64_t i, std::int64_t j) { return a.shape()[i] == b.shape()[j]; };
  if (!std::ranges::equal(in_a, in_b, have_one_length)) {
    fail<shape_error>("tensordot", "axes {} of shape {} do not match axes {} of shape {}", a_axes, a.shape(),
                      b_axes, b.shape());
  }
  if (a.ndim() + b.ndim() - 2 * in_a.size() > max_rank)
    fail<shape_error>("tensordot", "shapes {} and {} give more than {} axes", a.shape(), b.shape(), max_rank);

  std::vector<dims> modes(2);
  for (int axis = 0; axis < a.ndim(); ++axis) modes[0].push_back(axis);
  for (int axis = 0; axis < b.ndim(); ++axis) modes[1].push_back(a.ndim() + axis);
  for (int i = 0; i < in_b.size(); ++i) modes[1][in_b[i]] = in_a[i];
  const array operands[] = {a, b};
  return tensor::contract(
      *tensor::cached_plan("tensordot", einsum_expression::implicit(modes), operands, options), operands);
}

}  // namespace ingot
