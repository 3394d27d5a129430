#include "bench/harness/triangles.hpp"
#include "bench/harness/workload.hpp"

namespace bench {
namespace {

namespace sp = ig::sparse;

void expect_close(const ig::array& actual, const ig::array& expected) {
  expect_near(ig::max(ig::abs(actual - expected)).item<double>(), 0, 1e-12);
}

figure triangular(const triangle_case& c) {
  const sp::matrix a =
      sp::from_csr({c.order, c.order}, ig::asarray(c.offsets), ig::asarray(c.columns), ig::asarray(c.values));
  const ig::array b = uniform(c.sides() == 1 ? ig::dims{c.order} : ig::dims{c.order, c.sides()}, ig::float64);
  if (c.work == "ilu0" || c.work == "ic0") {
    sp::incomplete_factorization factors;
    const double seconds = median_seconds([&] { factors = c.work == "ilu0" ? sp::ilu0(a) : sp::ic0(a); });
    expect_close(ig::matmul(factors.l(), ig::matmul(factors.u(), factors.solve(b))), b);
    return {seconds};
  }
  // A triangle taken afresh has a new pattern, of which nothing is known.
  const sp::matrix lower = sp::tril(a);
  const auto check = [&](const ig::array& x) { expect_close(ig::matmul(lower, x), b); };
  const auto call = [&] { return sp::solve_triangular(c.work == "analyse" ? sp::tril(a) : lower, b); };
  return {measure({.reads = {}, .call = call, .check = check}).value};
}

const case_family family{"shapes.trisolve.",
                         [](const std::string& name) { return triangular(triangle_case(name)); }};

}  // namespace
}  // namespace bench
