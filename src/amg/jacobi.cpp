#include "amg/smoother.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/sparse/arithmetic.hpp"

// x += weight D^-1 (b - A x), where D is the diagonal, or for l1-Jacobi holds the rows' 1-norms.
namespace ingot::detail::amg {
namespace {

class jacobi final : public relaxation {
 public:
  jacobi(const level_matrix& level, const array& weights) : plan_(level.plan), weights_(eval(weights)) {}

  array relax(const array& b, std::optional<array> x, leg /*way*/) const override {
    if (!x) return eval(weights_ * b);
    return sweep(*plan_, *x, {.b = &b, .weights = &weights_, .x = &*x});
  }

 private:
  plan_ptr plan_;
  array weights_;
};

}  // namespace

relaxation_ptr make_jacobi(const level_matrix& level, const amg_options& options) {
  if (options.smoother == ingot::sparse::smoother::l1_jacobi) {
    return std::make_unique<jacobi>(level, options.weight.value_or(1) / measure_rows(level.a).norms);
  }
  const array weights = options.weight.value_or(2.0 / 3) / diagonal(sparse::matrix_of(level.a));
  // Where the diagonal is light, as in elasticity, the usual weight would diverge.
  const array safe = 1.5 * level.weights;
  return std::make_unique<jacobi>(level,
                                  options.weight ? weights : where(abs(safe) < abs(weights), safe, weights));
}

}  // namespace ingot::detail::amg
