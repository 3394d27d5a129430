#include "linalg/factor/triangles.hpp"

#include "blas/routine/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"

namespace ingot::detail::dense {

array rows_in_order(const array& b, const array& order) {
  if (b.size() == 0) return empty_like(b);
  array rows = expand_dims(order, -1);
  while (rows.ndim() < b.ndim()) rows = expand_dims(rows, 0);
  return take_along_axis(b, rows, {.axis = -2, .mode = index_mode::clip});
}

array inverse_order(const array& order) {
  array inverse = empty_like(order);
  if (order.size() == 0) return inverse;
  put_along_axis(inverse, order, arange(order.shape(-1), order.dtype(), order.device()),
                 {.mode = index_mode::clip, .deterministic = false});
  return inverse;
}

array first_flagged(const array& flags) {
  if (flags.size() == 0) return zeros(leading_axes(flags.shape(), 1), int32, flags.device());
  const array places = arange(1, flags.shape(-1) + 1, 1, int32, flags.device());
  const array first = min(where(flags, places, INT32_MAX), {.axis = -1});
  return eval(where(first == INT32_MAX, 0, first));
}

array one_norm_from_lower(const array& a, bool hermitian) {
  if (a.size() == 0) return zeros(batch_shape(a), real_type(a.dtype()), a.device());
  const auto beside = [&](int axis) { return sum(tril(abs(a), -1), {.axis = axis}); };
  return max(beside(-1) + beside(-2) + abs(hermitian ? real(diagonal(a)) : diagonal(a)), {.axis = -1});
}

array unit_lower(const array& a) {
  return tril(a, -1) + eye(a.shape(-2), a.shape(-1), 0, a.dtype(), a.device());
}

array working_copy(const array& a, dtype type, bool overwrite) {
  return works_in_place(a, type, overwrite) ? a : eval(a.astype(type));
}

}  // namespace ingot::detail::dense
