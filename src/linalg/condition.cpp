#include "linalg/condition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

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

array larger_part(const array& x) {
  return is_complex(x.dtype()) ? maximum(abs(real(x)), abs(imag(x))) : abs(x);
}

array largest_entry(const array& a) {
  if (a.size() == 0) return zeros(batch_shape(a), real_type(a.dtype()), a.device());
  return max(larger_part(a), {.axis = {-2, -1}});
}

array is_extreme(const array& sizes) { return taming_scale(sizes) != 1; }

array taming_scale(const array& sizes) {
  const double epsilon = epsilon_for(sizes.dtype());
  const double low = least_normal(sizes.dtype()) / epsilon;
  return where(sizes > 1 / low, epsilon,
               where(sizes > 0 && sizes < low, 1 / (epsilon * epsilon), ones_like(sizes)));
}

array unit_scale(const array& a) {
  const array largest = per_matrix(largest_entry(a));
  const int reach = largest.dtype() == float32 ? -std::numeric_limits<float>::min_exponent
                                               : -std::numeric_limits<double>::min_exponent;
  const array exponent = clip(logb(where(largest > 0, largest, 1)), -reach, reach).astype(int32);
  return eval(ldexp(where(isfinite(largest), ones_like(largest), std::numeric_limits<double>::quiet_NaN()),
                    -exponent));
}

double default_cutoff(const array& a) {
  const auto [shorter, longer] = std::minmax({a.shape(-2), a.shape(-1)});
  return epsilon_for(solver_type(a.dtype())) * (static_cast<double>(shorter) + std::sqrt(longer));
}

array estimate_condition(const array& norm, std::int64_t order, dtype type, const batch_solver& solve,
                         const batch_solver& solve_adjoint) {
  if (order == 0 || norm.size() == 0) return ones_like(norm);
  // LAPACK's limit. It stops early where it can, but to learn that would take a wait.
  constexpr int rounds = 4;
  // Right sides of this size keep both the solutions and their products with the matrix in range.
  const array scale = eval(sqrt(norm));
  const array size = per_matrix(scale);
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
