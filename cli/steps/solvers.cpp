#include <fmt/format.h>

#include "ingot/ingot.hpp"
#include "steps.hpp"

namespace ingot::cli {

void solve_systems(report& out) {
  const std::int64_t order = default_device().is_gpu() ? 4096 : 1024;
  out.heading(fmt::format("A dense system: order {}, float64", order));
  random::generator draws(13);
  const array a = eval(draws.normal({order, order}));
  const array expected = eval(draws.normal({order}));
  const array b = matmul(a, expected);

  array x;
  out.time(2 * order * order * order / 3, "operations", [&] { x = linalg::solve(a, b); });

  const auto condition = linalg::lu_factor(a).cond().item<double>();
  const auto error = (sum(abs(x - expected)) / sum(abs(expected))).item<double>();
  const double limit = condition * 1e-14;
  out.check(error <= limit, fmt::format("x is right to {:.1e} (limit {:.0e}, from a condition of {:.0e})",
                                        error, limit, condition));
}

}  // namespace ingot::cli
