#include "core/recorder.hpp"
#include "fusion/arguments.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/factor.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/condition.hpp"
#include "linalg/factor/determinant.hpp"
#include "linalg/factor/elimination.hpp"
#include "linalg/factor/equilibrated_qr.hpp"
#include "linalg/factor/guard.hpp"
#include "linalg/status.hpp"
#include "parallel/failure_flag.hpp"

namespace ingot::linalg {

using namespace detail;
using namespace detail::dense;

namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The most that an entry may grow to, over the matrix's 1-norm. Random and orthogonal matrices stay under 3.
constexpr double max_growth = 8;

}  // namespace

void factorization::factor_guarded(const array& a, bool overwrite, const elimination& method) {
  const bool may_wait = recorder::active() == nullptr;
  norm_ = method.one_norm(a);
  if (a.size() == 0 || (may_wait && !holds_anywhere(is_extreme(norm_)))) {
    method.factor(a, overwrite);
  } else {
    scale_ = eval(per_matrix(taming_scale(norm_)));
    const array scaled = eval(a * *scale_);
    norm_ = method.one_norm(scaled);
    method.factor(scaled, true);
    overwrite = false;
  }
  if (a.size() == 0 || a.shape(-2) != a.shape(-1)) return;
  array doubts = method.failed(max_growth * norm_);
  if (scale_) {
    const array whole = method.whole(a);
    const array lost_digits = whole * *scale_ * (1 / *scale_) != whole;
    doubts = doubts || any(lost_digits, {.axis = {-2, -1}});
  }
  doubts = eval(doubts && isfinite(norm_));
  if (may_wait && !holds_anywhere(doubts)) return;
  if (!may_wait || overwrite) {
    codes_ = eval(where(doubts, static_cast<int>(inaccurate), codes_));
    return;
  }
  fallback_ = std::make_shared<equilibrated_qr>(method.whole(a));
  falls_back_ = doubts;
  codes_ = eval(where(doubts, fallback_->codes_, codes_));
}

array factorization::unscaled(const array& factor) const { return scale_ ? factor * (1 / *scale_) : factor; }

array factorization::guarded_solutions(const array& b, bool transposed, bool conjugated) const {
  if (conjugated && is_complex(packed_.dtype())) return conj(guarded_solutions(conj(b), transposed, false));
  const array x = solutions(scale_ ? b * *scale_ : b, transposed);
  return fallback_ ? where(per_matrix(falls_back_), fallback_->solutions(b, transposed), x) : x;
}

array factorization::solve(const array& b, const factor_solve_options& options) const {
  const bool transposed = options.transposed || options.adjoint;
  const right_side side("solve", codes_.shape(), equations(transposed), packed_.device(), b);
  const array given = as_type(side.matrices(), result_type(packed_.dtype(), b.dtype()));
  const array x = eval(guarded_solutions(given, transposed, options.adjoint));
  if (options.status == nullptr && is_checked_) return side.shaped(x);

  const dims batch = batch_shape(x);
  const breakdown meaning = is_definite_ ? breakdown::minor_not_positive : breakdown::zero_pivot;
  const array overflows = has_overflowed(x, given) && per_matrix(isfinite(norm_));
  const array codes =
      eval(where(codes_ == 0 && any(overflows, {.axis = {-2, -1}}), static_cast<int>(inaccurate), codes_));
  if (options.status != nullptr) {
    *options.status = codes;
    return side.shaped(x);
  }
  if (all_succeeded("solve", codes)) return side.shaped(x);
  settle_status("solve", broadcast_to(codes_, batch).copy(), batch, nullptr, meaning);
  // It may have been only a sum on the way that overflowed.
  const double shrink = epsilon_for(x.dtype());
  return side.shaped(
      where(overflows, guarded_solutions(given * shrink, transposed, options.adjoint) * (1 / shrink), x));
}

std::int64_t factorization::equations(bool /*transposed*/) const {
  require_square("solve", packed_);
  return packed_.shape(-1);
}

array factorization::guarded_determinant_terms() const {
  array terms = where(expand_dims(codes_, -1) < 0, not_a_number, determinant_terms());
  if (scale_)
    terms = concat({terms, broadcast_to(1 / squeeze(*scale_, -1), leading_axes(packed_.shape(), 1))}, -1);
  if (!fallback_) return terms;
  const array theirs = expand_dims(falls_back_, -1);
  return concat({where(theirs, 1, terms), where(theirs, fallback_->determinant_terms(), 1)}, -1);
}

array factorization::det() const {
  require_square("det", packed_);
  return determinant_from(guarded_determinant_terms());
}

slogdet_result factorization::slogdet() const {
  require_square("slogdet", packed_);
  return log_determinant_from(guarded_determinant_terms());
}

array factorization::cond() const {
  require_square("cond", packed_);
  // The norm is that of the scaled matrices.
  const auto solver = [&](bool adjoint) {
    return [&, adjoint](const array& b) { return guarded_solutions(unscaled(b), adjoint, adjoint); };
  };
  const array estimate =
      estimate_condition(norm_, packed_.shape(-1), packed_.dtype(), solver(false), solver(true));
  return where(codes_ > 0, inf, where(codes_ < 0, not_a_number, estimate));
}

}  // namespace ingot::linalg
