#include "fusion/arguments.hpp"
#include "ingot/linalg/factor.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/condition.hpp"
#include "linalg/factor/determinant.hpp"
#include "linalg/status.hpp"

namespace ingot::linalg {

using namespace detail;
using namespace detail::dense;

array factorization::solve(const array& b, const factor_solve_options& options) const {
  const right_side side("solve", codes_.shape(), equations(options.transposed || options.adjoint),
                        packed_.device(), b);
  const array given = as_type(side.matrices(), result_type(packed_.dtype(), b.dtype()));
  const array x = options.adjoint ? adjoint_solutions(given) : solutions(given, options.transposed);
  if (options.status != nullptr || !is_checked_) {
    const dims batch = batch_shape(x);
    settle_status("solve", broadcast_to(codes_, batch).copy(), batch, options.status,
                  is_definite_ ? breakdown::minor_not_positive : breakdown::zero_pivot);
  }
  return side.shaped(x);
}

std::int64_t factorization::equations(bool /*transposed*/) const {
  require_square("solve", packed_);
  return packed_.shape(-1);
}

array factorization::adjoint_solutions(const array& b) const {
  return is_complex(packed_.dtype()) ? conj(solutions(conj(b), true)) : solutions(b, true);
}

array factorization::det() const {
  require_square("det", packed_);
  return determinant_from(determinant_terms());
}

slogdet_result factorization::slogdet() const {
  require_square("slogdet", packed_);
  return log_determinant_from(determinant_terms());
}

array factorization::cond() const {
  require_square("cond", packed_);
  const array estimate = estimate_condition(
      norm_, packed_.shape(-1), packed_.dtype(), [&](const array& b) { return solutions(b, false); },
      [&](const array& b) { return adjoint_solutions(b); });
  return where(codes_ != 0, inf, estimate);
}

}  // namespace ingot::linalg
