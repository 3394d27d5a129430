#include <utility>

#include "amg/smoother.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "iterative/diagonal_blocks.hpp"

// x += weight D^-1 (b - A x), where D holds the blocks on the diagonal.
namespace ingot::detail::amg {
namespace {

/// 4/3 over the largest eigenvalue of D^-1 A, and at most 1. The sweep converges even if the power method
/// falls short of that eigenvalue by a third.
double damping_weight(const level_matrix& level, const array& inverses) {
  constexpr int steps = 10;
  auto [norms, v] = measure_rows(level.a);
  array before;
  for (int i = 0; i < steps; ++i) {
    before = std::exchange(v, eval(iterative::multiply_blocks(inverses, sweep(*level.plan, v, {}))));
  }
  const auto square = [&weigh = norms](const array& x) { return sum(abs(weigh * x * x)); };
  const auto largest = sqrt(square(v) / square(before)).item<double>();
  return largest > 4.0 / 3 ? 4 / (3 * largest) : 1;
}

class block_jacobi final : public relaxation {
 public:
  block_jacobi(const level_matrix& level, const array& blocks) : plan_(level.plan), blocks_(eval(blocks)) {}

  array relax(const array& b, std::optional<array> x, leg /*way*/) const override {
    if (!x) return eval(iterative::multiply_blocks(blocks_, b));
    return eval(*x + iterative::multiply_blocks(blocks_, sweep(*plan_, *x, {.b = &b})));
  }

 private:
  plan_ptr plan_;
  /// Inverted, and times the weight.
  array blocks_;
};

}  // namespace

relaxation_ptr make_block_jacobi(const level_matrix& level, const amg_options& options, int block_size) {
  const array inverses = iterative::inverse_diagonal_blocks(operation, level.a, block_size);
  const double weight = options.weight ? *options.weight : damping_weight(level, inverses);
  return std::make_unique<block_jacobi>(level, weight * inverses);
}

}  // namespace ingot::detail::amg
