#include <algorithm>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/manipulation.hpp"
#include "manipulation/parts.hpp"

namespace ingot {
namespace {

/// Order n in one kernel takes n (n + 1) / 2 subtractions an element.
constexpr int orders_per_kernel = 4;

/// One expression over shifted views of x. It rounds just as `order` separate differences would.
array fused_difference(const array& x, int axis, int order) {
  const std::int64_t length = x.shape(axis) - order;
  std::vector<array> terms;
  for (int shift = 0; shift <= order; ++shift)
    terms.push_back(detail::along(x, axis, slice(shift, shift + length)));
  for (; terms.size() > 1; terms.pop_back()) {
    for (std::size_t i = 0; i + 1 < terms.size(); ++i) {
      terms[i] = x.dtype() == boolean ? terms[i + 1] != terms[i] : terms[i + 1] - terms[i];
    }
  }
  return std::move(terms.front());
}

}  // namespace

array diff(const array& x, const diff_options& options) {
  if (options.n < 0) detail::fail<value_error>("diff", "order {} must not be negative", options.n);
  if (x.ndim() == 0) detail::fail<shape_error>("diff", "shape () has no axis to take differences along");
  const int axis = detail::normalize_axis("diff", options.axis, x.ndim());
  if (options.n == 0) return x.copy();

  dims shape = x.shape();
  shape[axis] = std::max<std::int64_t>(shape[axis] - options.n, 0);
  if (shape[axis] == 0 || x.size() == 0) return empty(shape, x.dtype(), x.device());

  array result = x;
  int left = options.n;
  for (; left > orders_per_kernel; left -= orders_per_kernel) {
    result = eval(fused_difference(result, axis, orders_per_kernel));
  }
  return fused_difference(result, axis, left);
}

}  // namespace ingot
