#include "amg/coarsest.hpp"

#include "direct/measure.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/solve.hpp"
#include "ingot/linalg/spectral.hpp"
#include "ingot/matmul.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "ingot/sparse/build.hpp"
#include "ingot/sparse/direct.hpp"
#include "ingot/sparse/product.hpp"
#include "ingot/views.hpp"
#include "parallel/failure_flag.hpp"
#include "sparse/entries.hpp"

namespace ingot::detail::amg {

coarsest_solver::coarsest_solver(const csr& a, const rounding& errors, bool deterministic) {
  const ingot::sparse::matrix whole = sparse::matrix_of(a);
  if (a.rows() > dense_limit) {
    factors_ = factor(whole, {.deterministic = deterministic});
    return;
  }
  const dtype wide = direct::double_type(a.type());
  const array side = 1 / sqrt(abs(errors.masses().to(cpu).astype(wide)));
  const array scale = eval(outer(side, side));
  const array dense = to_dense(whole.to(cpu)).astype(wide);
  if (errors.defects()) diagonal(dense) += errors.defects()->to(cpu);
  const array scaled = eval(dense * scale);
  const double cutoff = errors.cutoff();
  array status;
  array inverse = linalg::inv(scaled, {.status = &status});
  if (status.item<int>() != 0 || !(max(sum(abs(inverse), {.axis = 1})).item<double>() * cutoff < 1)) {
    const auto [u, s, vh] = linalg::svd(scaled);
    left_any_out_ = holds_anywhere(s < cutoff);
    inverse = conj(transpose(matmul(u * where(s < cutoff, 0, 1 / s), vh)));
  }
  const auto rows = ingot::sparse::from_dense(inverse * scale).to(a.where());
  inverse_ = sparse::present_plan(sparse::csr_of(rows));
}

array coarsest_solver::solve(const array& b) const {
  if (factors_) return factors_->solve(b).x;
  return stored_as(sweep(*inverse_, stored_as(b, inverse_->values.dtype()), {.step = -1}), b.dtype());
}

}  // namespace ingot::detail::amg
