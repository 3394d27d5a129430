#include "ingot/linalg/solve.hpp"

#include "fusion/arguments.hpp"
#include "ingot/blas.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/math.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/blocked/unpivoted.hpp"
#include "linalg/factor/cholesky.hpp"
#include "linalg/factor/guard.hpp"
#include "linalg/factor/lu.hpp"
#include "linalg/factor/triangles.hpp"
#include "linalg/small/small.hpp"
#include "linalg/status.hpp"

namespace ingot::linalg {

using namespace detail;
using namespace detail::dense;

namespace {

/// They have one solver type. b is matrices with every batch axis, and a's broadcast to them.
array solve_by_lu(const char* operation, const array& a, const array& b, array* status) {
  if (is_small(a, b)) {
    const small_result done = small_solve(a, b, status == nullptr);
    return done.succeeded ? done.values
                          : settle_solutions(operation, {a, b, done.values, done.codes}, status);
  }
  const lu_parts parts = with_batch(factor_lu(as_batch(a)), batch_shape(a));
  const auto solve_for = [&](const array& side) { return solve_lu(parts.packed, parts.order, side); };
  solved_systems systems{a, b, solve_for(b), broadcast_to(parts.codes, batch_shape(b))};
  systems.codes = with_residual_codes(systems);
  return settle_solutions(operation, systems, status, solve_for);
}

array invert_definite(const array& a, const inv_options& options) {
  const cholesky_parts parts = factor_cholesky(as_batch(a), options.upper);
  const array inverse = invert_cholesky(options.upper ? adjoint_of(parts.factor) : parts.factor);
  settle_status("inv", parts.codes, batch_shape(a), options.status, breakdown::minor_not_positive);
  return reshape(inverse, a.shape());
}

/// The places in the flattened batch of the determinants that a small kernel left as NaN, and those matrices
/// factored with every guard.
struct second_attempt {
  second_attempt(const array& a, const array& values)
      : items(flatnonzero(isnan(values))), factors(take(as_batch(a), items, {.axis = 0})) {}

  array items;
  lu_factorization factors;
};

}  // namespace

array solve(const array& a, const array& b, const solve_options& options) {
  require_square("solve", a);
  const right_side side("solve", batch_shape(a), a.shape(-1), a.device(), b);
  const dtype type = solver_type(result_type(a.dtype(), b.dtype()));
  const array matrices = as_type(a, type);
  const array sides = as_type(side.matrices(), type);
  if (options.status == nullptr) {
    if (const std::optional<array> x = solve_without_pivoting(matrices, sides)) return side.shaped(*x);
  }
  return side.shaped(solve_by_lu("solve", matrices, sides, options.status));
}

array solve_triangular(const array& a, const array& b, const solve_triangular_options& options) {
  constexpr const char* operation = "solve_triangular";
  require_square(operation, a);
  const right_side side(operation, batch_shape(a), a.shape(-1), a.device(), b);
  const dtype type = solver_type(result_type(a.dtype(), b.dtype()));
  const array x = eval(side.matrices().astype(type));
  blas::trsm(1, as_type(a, type), x,
             {.triangle = options.upper ? triangle::upper : triangle::lower,
              .unit_diagonal = options.unit_diagonal});
  const dims batch = batch_shape(x);
  if (!options.unit_diagonal) {
    settle_status(operation, broadcast_to(first_flagged(diagonal(a) == 0), batch).copy(), batch,
                  options.status);
  } else if (options.status != nullptr) {
    *options.status = zeros(batch, int32, a.device());
  }
  return side.shaped(x);
}

array inv(const array& a, const inv_options& options) {
  require_square("inv", a);
  if (options.positive_definite) return invert_definite(a, options);
  const dtype type = solver_type(a.dtype());
  const auto identity = [&] { return broadcast_to(eye(a.shape(-1), type, a.device()), a.shape()); };
  if (!is_small(a)) return solve_by_lu("inv", as_type(a, type), identity(), options.status);
  const small_result done = small_inverse(a, options.status == nullptr);
  if (done.succeeded) return done.values;
  return settle_solutions("inv", {as_type(a, type), identity(), done.values, done.codes}, options.status);
}

array det(const array& a) {
  require_square("det", a);
  if (!is_small(a)) return lu_factor(a).det();
  const small_determinants done = small_det(a, false);
  if (done.needs_second_attempt) {
    const second_attempt again(a, done.values);
    put(done.values, again.items, again.factors.det());
  }
  return done.values;
}

slogdet_result slogdet(const array& a) {
  require_square("slogdet", a);
  if (!is_small(a)) return lu_factor(a).slogdet();
  const small_determinants done = small_det(a, true);
  if (done.needs_second_attempt) {
    const second_attempt again(a, done.values);
    const slogdet_result redone = again.factors.slogdet();
    put(done.values, again.items, redone.sign);
    put(done.logarithms, again.items, redone.logabsdet);
  }
  return {done.values, done.logarithms};
}

}  // namespace ingot::linalg
