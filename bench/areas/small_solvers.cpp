#include <complex>

#include "bench/harness/workload.hpp"

// Batches of small systems, with the default options, which wait for the check that none failed.
namespace bench {
namespace {

namespace la = ig::linalg;

ig::array normal(const ig::dims& shape, ig::dtype type) {
  const ig::array real = draws().normal(shape, ig::real_type(type));
  if (!ig::is_complex(type)) return ig::eval(real);
  return ig::eval(real + std::complex(0.0, 1.0) * draws().normal(shape, ig::real_type(type)));
}

/// The last matrix, on the host in double precision.
ig::array last(const ig::array& x) {
  return (x.ndim() == 3 ? ig::array(x(-1)) : x).to(ig::cpu).astype(ig::complex128);
}

void expect_product(const ig::array& a, const ig::array& x, const ig::array& b) {
  const ig::array error = ig::max(ig::abs(ig::matmul(a, x) - b)) / ig::max(ig::abs(a)) / ig::max(ig::abs(x));
  expect_near(error.item<double>(), 0, 1e-4);
}

figure solve(std::int64_t items, std::int64_t order, ig::dtype type, std::int64_t columns = 1) {
  const ig::array a = normal({items, order, order}, type);
  const ig::array b = normal({items, order, columns}, type);
  return measure({.reads = {a, b},
                  .call = [=] { return la::solve(a, b); },
                  .check = [=](const ig::array& x) { expect_product(last(a), last(x), last(b)); }});
}

figure solve_one(std::int64_t order) {
  const ig::array a = normal({order, order}, ig::float64);
  const ig::array b = normal({order}, ig::float64);
  return measure({.reads = {},
                  .call = [=] { return la::solve(a, b); },
                  .check = [=](const ig::array& x) { expect_product(last(a), last(x), last(b)); },
                  .batch = 100});
}

figure inverse(std::int64_t items, std::int64_t order, ig::dtype type) {
  const ig::array a = normal({items, order, order}, type);
  const ig::array identity = ig::eye(order, ig::complex128, ig::cpu);
  return measure({.reads = {a},
                  .call = [=] { return la::inv(a); },
                  .check = [=](const ig::array& x) { expect_product(last(a), last(x), identity); }});
}

figure cholesky(std::int64_t items, std::int64_t order, ig::dtype type) {
  const ig::array root = normal({items, order, order}, type);
  const ig::array a = ig::eval(ig::matmul(root, ig::matrix_transpose(root)) + ig::eye(order, type));
  return measure(
      {.reads = {a},
       .call = [=] { return la::cholesky(a); },
       .check =
           [=](const ig::array& l) { expect_product(last(l), ig::matrix_transpose(last(l)), last(a)); }});
}

figure determinants_of_3() {
  const ig::array a = normal({1'000'000, 3, 3}, ig::float64);
  const auto by_cofactors = [=](const ig::dims& item) {
    const auto m = a(item[0]).to_vector<double>();
    return m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6]) +
           m[2] * (m[3] * m[7] - m[4] * m[6]);
  };
  return measure({.reads = {a},
                  .call = [=] { return la::det(a); },
                  .check = sampled(by_cofactors, {.tolerance = 1e-13})});
}

const cases small_solvers{
    {"L1.8", [] { return solve(100'000, 8, ig::float32); }},
    {"L1.32", [] { return solve(100'000, 32, ig::float32); }},
    {"L2.cholesky", [] { return cholesky(100'000, 32, ig::float32); }},
    {"L2.inverse", [] { return inverse(100'000, 32, ig::float32); }},
    {"C4.3", [] { return solve(100'000, 3, ig::float64); }},
    {"C4.5", [] { return solve(100'000, 5, ig::float64); }},
    {"C4.8", [] { return solve(100'000, 8, ig::float64); }},
    {"shapes.solve.3", [] { return solve(1'000'000, 3, ig::float32); }},
    {"shapes.solve.16", [] { return solve(100'000, 16, ig::float32); }},
    {"shapes.solve.17", [] { return solve(100'000, 17, ig::float32); }},
    {"shapes.solve.64", [] { return solve(20'000, 64, ig::float32); }},
    {"shapes.solve.float64", [] { return solve(20'000, 32, ig::float64); }},
    {"shapes.solve.complex64", [] { return solve(100'000, 12, ig::complex64); }},
    {"shapes.solve.columns", [] { return solve(100'000, 6, ig::float64, 6); }},
    {"shapes.solve.single", [] { return solve_one(4); }},
    {"shapes.solve.inverse4", [] { return inverse(1'000'000, 4, ig::float32); }},
    {"shapes.solve.cholesky6", [] { return cholesky(1'000'000, 6, ig::float64); }},
    {"shapes.solve.det3", determinants_of_3},
};

}  // namespace
}  // namespace bench
