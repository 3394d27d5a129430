#include "amg/smoother.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "sparse/entries.hpp"

// x[i] += weight (b - a x)[i] / a[i, i], for all the coarse points at once and then for all the fine ones.
namespace ingot::detail::amg {
namespace {

/// A weight for each row, at most 1, that holds the eigenvalues of each half step to 3/2 by Gershgorin's
/// discs.
array safe_weights(const csr& a, const array& diagonal, const array& is_coarse) {
  constexpr double greatest_eigenvalue = 1.5;
  const array in_same_half =
      sparse::gathered(is_coarse, sparse::entry_rows(*a.places)) == sparse::gathered(is_coarse, a.columns());
  const array sizes = sparse::row_totals(a.offsets(), eval(where(in_same_half, abs(a.values), 0)));
  return minimum(greatest_eigenvalue * abs(diagonal) / sizes, 1);
}

class cf_jacobi final : public relaxation {
 public:
  cf_jacobi(const level_matrix& level, const array& weights, const array& is_coarse)
      : plan_(level.plan),
        coarse_(eval(where(is_coarse, weights, 0))),
        fine_(eval(where(is_coarse, 0, weights))) {}

  array relax(const array& b, std::optional<array> x, leg way) const override {
    const auto half_step = [&](const array& from, const array& weights) {
      return sweep(*plan_, from, {.b = &b, .weights = &weights, .x = &from});
    };
    const array& first = way == leg::down ? coarse_ : fine_;
    const array& second = way == leg::down ? fine_ : coarse_;
    return half_step(x ? half_step(*x, first) : eval(first * b), second);
  }

 private:
  plan_ptr plan_;
  /// Each is zero at the other's points.
  array coarse_;
  array fine_;
};

}  // namespace

relaxation_ptr make_cf_jacobi(const level_matrix& level, const amg_options& options, const array& is_coarse) {
  const array diagonal = ingot::sparse::diagonal(sparse::matrix_of(level.a));
  const array weights =
      options.weight ? *options.weight / diagonal : safe_weights(level.a, diagonal, is_coarse) / diagonal;
  return std::make_unique<cf_jacobi>(level, eval(weights), is_coarse);
}

}  // namespace ingot::detail::amg
