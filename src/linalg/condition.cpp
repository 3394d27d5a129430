#include "linalg/condition.hpp"

#include <algorithm>

#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"

namespace ingot::detail::dense {

array one_norm(const array& a) {
  if (a.size() == 0) return zeros(batch_shape(a), real_type(a.dtype()), a.device());
  return max(sum(abs(a), {.axis = -2}), {.axis = -1});
}

array estimate_condition(const array& norm, std::int64_t order, dtype type, const batch_solver& solve,
                         const batch_solver& solve_adjoint) {
  if (order == 0 || norm.size() == 0) return ones_like(norm);
  // LAPACK's limit. It stops early where it can, but to learn that would take a wait.
  constexpr int rounds = 4;
  // Right sides of this size keep both the solutions and their products with the matrix in range.
  const array scale = eval(sqrt(norm));
  const array size = reshape(scale, batched(norm.shape(), {1, 1}));
  const array place = expand_dims(arange(order, int64, norm.device()), -1);
  const auto solved = [&](const batch_solver& with, const array& b) { return with((b * size).astype(type)); };

  array x = solved(solve, full({order, 1}, 1.0 / static_cast<double>(order), type, norm.device()));
  array largest = one_norm(x);
  for (int round = 0; round < rounds; ++round) {
    const array slopes = solved(solve_adjoint, where(x == 0, 1, sign(x)));
    x = solved(solve, place == argmax(abs(slopes), {.axis = -2, .keepdims = true}));
    largest = maximum(largest, one_norm(x));
  }
  // Higham's vector of alternating signs catches the matrices that mislead the ascent.
  const array ramp = (1 - 2 * (place % 2)) * (1 + place / std::max<std::int64_t>(order - 1, 1));
  largest = maximum(largest, one_norm(solved(solve, ramp / (1.5 * static_cast<double>(order)))));
  const array estimate = largest * scale;
  return where(isnan(estimate) && isfinite(norm), inf, estimate);
}

}  // namespace ingot::detail::dense
