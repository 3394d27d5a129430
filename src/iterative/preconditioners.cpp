#include "core/stopwatch.hpp"
#include "direct/ladder.hpp"
#include "ingot/sparse/direct.hpp"
#include "ingot/sparse/triangular.hpp"
#include "iterative/diagonal_blocks.hpp"
#include "iterative/operator.hpp"
#include "sparse/triangular/incomplete.hpp"

// The operators that stand for an inverse, multigrid aside.
namespace ingot::sparse {
namespace {

using detail::stopwatch;
using detail::iterative::linear_map;
using detail::sparse::csr;

/// Blocks are dense, so their memory grows with their order.
constexpr int largest_block = 1024;

class inverse_map final : public linear_map {
 public:
  inverse_map(const csr& a, double seconds, std::function<array(const array&)> solve)
      : linear_map(a.cols(), a.rows(), a.type(), a.where()), seconds_(seconds), solve_(std::move(solve)) {}

  array apply(const array& x) const override { return solve_(x); }
  double setup_seconds() const override { return seconds_; }

 private:
  double seconds_;
  std::function<array(const array&)> solve_;
};

linear_operator inverse_of(const csr& a, double seconds, std::function<array(const array&)> solve) {
  return linear_operator(std::make_shared<inverse_map>(a, seconds, std::move(solve)));
}

csr square_csr(const char* operation, const matrix& a) {
  detail::iterative::require_square(operation, a.shape());
  detail::refuse_if_recording(operation, "it checks the diagonal on the host");
  return detail::sparse::csr_of(a);
}

}  // namespace

linear_operator::linear_operator(const incomplete_factorization& factors) {
  const auto& held = factors.factors();
  *this = inverse_of(held.packed, held.seconds, [factors](const array& x) { return factors.solve(x); });
}

linear_operator::linear_operator(const factorization& factors) {
  const solve_report report = factors.report();
  *this = inverse_of(factors.state().matrix(), report.analysis_seconds + report.factor_seconds,
                     [factors](const array& x) { return factors.solve(x).x; });
}

linear_operator jacobi(const matrix& a) {
  const stopwatch clock;
  const csr values = square_csr("jacobi", a);
  const array inverse = detail::iterative::inverse_diagonal("jacobi", values);
  return inverse_of(values, clock.seconds(), [inverse](const array& x) { return inverse * x; });
}

linear_operator block_jacobi(const matrix& a, int size) {
  constexpr const char* name = "block_jacobi";
  if (size < 1 || size > largest_block)
    detail::fail<value_error>(name, "the block size must be from 1 to {}, not {}", largest_block, size);
  const stopwatch clock;
  const csr values = square_csr(name, a);
  const array blocks = detail::iterative::inverse_diagonal_blocks(name, values, size);
  return inverse_of(values, clock.seconds(),
                    [blocks](const array& x) { return detail::iterative::multiply_blocks(blocks, x); });
}

}  // namespace ingot::sparse
