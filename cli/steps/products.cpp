#include <fmt/format.h>

#include "ingot/ingot.hpp"
#include "steps.hpp"

namespace ingot::cli {
namespace {

void check_near(report& out, const array& actual, const array& expected, std::string_view what) {
  constexpr double allowed_error = 1e-5;
  const double error =
      (linalg::vector_norm(actual - expected) / linalg::vector_norm(expected)).item<double>();
  out.check(error <= allowed_error, fmt::format("{} to {:.1e} (limit {:.0e})", what, error, allowed_error));
}

}  // namespace

void multiply_matrices(report& out) {
  const std::int64_t order = default_device().is_gpu() ? 4096 : 1024;
  out.heading(fmt::format("Matrix products and a triangular solve: order {}, float32", order));
  random::generator draws(11);
  const array a = eval(tril(draws.normal({order, order}, float32)) / order + eye(order, float32));
  const array x = eval(draws.normal({order, order}, float32));

  array b;
  out.time(2 * order * order * order, "operations", [&] {
    b = array();  // so that each run reuses the memory of the last
    b = matmul(a, x);
  });

  // Freivalds's check, by sums in float64 that use no product routine.
  const array probe = eval(draws.normal({order}, float64));
  check_near(out, blas::dot(b, probe), blas::dot(a, blas::dot(x, probe)), "(a x) v equals a (x v)");

  check_near(out, einsum("ij,jk,k->i", a, x, probe), blas::dot(b, probe),
             "einsum's order of products agrees");

  blas::trsm(1, a, b);
  check_near(out, b, x, "solving a y = a x gives x");
}

}  // namespace ingot::cli
