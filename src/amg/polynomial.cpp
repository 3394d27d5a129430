#include "amg/smoother.hpp"
#include "ingot/eval.hpp"

// Richardson's steps x += W (b - A x) / root, for roots spread evenly over the upper part of W A's spectrum.
// They multiply the error by the polynomial with those roots.
namespace ingot::detail::amg {
namespace {

class polynomial final : public relaxation {
 public:
  polynomial(const level_matrix& level, int degree)
      : plan_(level.plan), weights_(level.weights), degree_(degree) {}

  array relax(const array& b, std::optional<array> x, leg /*way*/) const override {
    constexpr double lowest = 0.25;
    // The short steps go first, so that the long ones find little to magnify.
    for (int k = 0; k < degree_; ++k) {
      const double step = 1 / (1 - (1 - lowest) * (k + 0.5) / degree_);
      x = x ? sweep(*plan_, *x, {.b = &b, .weights = &weights_, .step = step, .x = &*x})
            : eval(step * weights_ * b);
    }
    return x.value();
  }

 private:
  plan_ptr plan_;
  array weights_;
  int degree_;
};

}  // namespace

relaxation_ptr make_polynomial(const level_matrix& level, const amg_options& options) {
  return std::make_unique<polynomial>(level, options.degree.value_or(2));
}

}  // namespace ingot::detail::amg
