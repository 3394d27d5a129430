#include "core/fail.hpp"
#include "direct/ladder.hpp"
#include "ingot/math.hpp"

namespace ingot::sparse {
namespace {

using detail::direct::ladder;
using detail::direct::plan;

constexpr std::string_view factor_name = "sparse::factorization";

std::shared_ptr<ladder> factored(const std::shared_ptr<plan>& shared, const matrix& a) {
  auto made = std::make_shared<ladder>(factor_name, shared, a);
  made->factor();
  return made;
}

std::shared_ptr<plan> plan_for(std::string_view operation, const matrix& a, const solve_options& options) {
  if (detail::direct::is_iterative(options.method))
    detail::fail<value_error>(operation, "{} makes no factors; only sparse::solve takes it",
                              to_string(options.method));
  return std::make_shared<plan>(operation, a, options);
}

}  // namespace

analysis::analysis(const matrix& a, const solve_options& options)
    : plan_(plan_for("sparse::analyze", a, options)) {
  ladder("sparse::analyze", plan_, a).analyze();
}

factorization analysis::factor(const matrix& a) const {
  if (plan_ == nullptr) detail::fail<value_error>("sparse::analysis", "the handle holds no analysis");
  return factorization(factored(plan_, a));
}

factorization factor(const matrix& a, const solve_options& options) {
  return factorization(factored(plan_for(factor_name, a, options), a));
}

ladder& factorization::state() const {
  if (state_ == nullptr) detail::fail<value_error>(factor_name, "the handle holds no factorisation");
  return *state_;
}

void factorization::refactor(const matrix& a) {
  if (state_.use_count() == 1) state_->release();
  state_ = factored(state().shared(), a);
}

solution factorization::solve(const array& b) const { return state().solve(b); }
solve_report factorization::report() const { return state().report(); }
linalg::slogdet_result factorization::slogdet() const { return state().slogdet(); }
inertia factorization::inertia() const { return state().inertia(); }
double factorization::cond() const { return state().cond(); }
double factorization::pivot_growth() const { return state().pivot_growth(); }
triangular_factors factorization::factors() const { return state().triangles(); }

array factorization::det() const {
  const auto [sign, logabsdet] = slogdet();
  return sign * exp(logabsdet);
}

}  // namespace ingot::sparse
