
#include "amg/smoother.hpp"
#include "ingot/eval.hpp"

// Chebyshev's iteration of the fourth kind, which is the best polynomial for a V cycle's bound and needs only
// the largest eigenvalue (Lottes, 2023). With W the level's weights, for k from 1:
//
//   x_k = x_k-1 + (2k - 3) / (2k + 1) (x_k-1 - x_k-2) + (8k - 4) / (2k + 1) W (b - A x_k-1)
namespace ingot::detail::amg {
namespace {

class chebyshev final : public relaxation {
 public:
  chebyshev(const level_matrix& level, int degree)
      : plan_(level.plan), weights_(level.weights), degree_(degree) {}

  array relax(const array& b, std::optional<array> x, leg /*way*/) const override {
    constexpr double first_step = 4.0 / 3;
    array next = x ? sweep(*plan_, *x, {.b = &b, .weights = &weights_, .step = first_step, .x = &*x})
                   : eval(first_step * weights_ * b);
    for (int k = 2; k <= degree_; ++k) {
      const double momentum = (2.0 * k - 3) / (2 * k + 1);
      array after = sweep(
          *plan_, next,
          {&b, &weights_, (8.0 * k - 4) / (2 * k + 1), &next, 1 + momentum, x ? &*x : nullptr, -momentum});
      x = std::exchange(next, std::move(after));
    }
    return next;
  }

 private:
  plan_ptr plan_;
  array weights_;
  int degree_;
};

}  // namespace

relaxation_ptr make_chebyshev(const level_matrix& level, const amg_options& options) {
  // With strong convection, the second step harms the thin levels of classical coarsening.
  const bool is_delicate = !level.is_hermitian && is_classical(options.coarsening);
  return std::make_unique<chebyshev>(level, options.degree.value_or(is_delicate ? 1 : 2));
}

}  // namespace ingot::detail::amg
