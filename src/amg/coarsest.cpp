#include "amg/coarsest.hpp"

#include "direct/measure.hpp"
#include "ingot/ingot.hpp"

namespace ingot::detail::amg {

coarsest_solver::coarsest_solver(const csr& a, const array& masses, double cutoff, bool deterministic) {
  const ingot::sparse::matrix whole = sparse::matrix_of(a);
  if (a.rows() > dense_limit) {
    factors_ = factor(whole, {.deterministic = deterministic});
    return;
  }
  const dtype wide = direct::double_type(a.type());
  const array side = 1 / sqrt(abs(masses.to(cpu).astype(wide)));
  const array scale = eval(outer(side, side));
  const array scaled = eval(to_dense(whole.to(cpu)) * scale);
  array status;
  array inverse = linalg::inv(scaled, {.status = &status});
  if (status.item<int>() != 0 || !(max(sum(abs(inverse), {.axis = 1})).item<double>() * cutoff < 1)) {
    const auto [u, s, vh] = linalg::svd(scaled);
    left_any_out_ = any(s < cutoff).item<bool>();
    inverse = conj(transpose(matmul(u * where(s < cutoff, 0, 1 / s), vh)));
  }
  const auto rows = ingot::sparse::from_dense((inverse * scale).astype(a.type())).to(a.where());
  inverse_ = sparse::present_plan(sparse::csr_of(rows));
}

array coarsest_solver::solve(const array& b) const {
  return factors_ ? factors_->solve(b).x : sweep(*inverse_, b, {.step = -1});
}

}  // namespace ingot::detail::amg
