#include "bench/harness/workload.hpp"

// Factorisations and solves of matrices too large for registers.
namespace bench {
namespace {

namespace linalg = ig::linalg;
using ig::array;

std::int64_t sized(std::int64_t on_gpu, std::int64_t on_cpu) {
  return ig::default_device().is_gpu() ? on_gpu : on_cpu;
}

array normals(const ig::dims& shape, ig::dtype type) { return ig::eval(draws().normal(shape, type)); }

array symmetric(const ig::dims& shape, ig::dtype type, std::int64_t shift) {
  const array g = normals(shape, type);
  return ig::eval(g + ig::matrix_transpose(g) + shift * ig::eye(shape.back(), type));
}

/// The residual of every system is a rounding error beside |a| |x|.
void expect_solution(const array& a, const array& x, const array& b) {
  const array size = ig::max(ig::matmul(ig::abs(a), ig::abs(x)), {.axis = -2, .keepdims = true});
  expect_near(ig::max(ig::abs(b - ig::matmul(a, x)) / size).item<double>(), 0,
              a.dtype() == ig::float64 ? 1e-12 : 3e-4);
}

figure time_solve(std::int64_t items, std::int64_t order, std::int64_t columns, ig::dtype type) {
  const array a = normals({items, order, order}, type);
  const array b = normals({items, order, columns}, type);
  return measure(
      {{a, b}, [=] { return linalg::solve(a, b); }, [=](const array& x) { expect_solution(a, x, b); }});
}

figure time_inverse(std::int64_t items, std::int64_t order) {
  const array a = normals({items, order, order}, ig::float64);
  return measure(
      {{a}, [=] { return linalg::inv(a); }, [=](const array& x) { expect_solution(a, x, ig::eye(order)); }});
}

figure time_cholesky(std::int64_t items, std::int64_t order, ig::dtype type) {
  const array a = symmetric({items, order, order}, type, order);
  return measure({{a},
                  [=] { return linalg::cholesky(a); },
                  [=](const array& l) {
                    const array x = normals({order, 1}, type);
                    expect_solution(a, x, ig::matmul(l, ig::matmul(ig::matrix_transpose(l), x)));
                  }});
}

template <class Factors>
figure time_factors(const array& a) {
  return measure({{a},
                  [=] { return Factors(a).perm(); },
                  [=](const array&) {
                    const array b = normals({a.shape(-1), 1}, a.dtype());
                    expect_solution(a, Factors(a).solve(b), b);
                  }});
}

figure time_ldl(std::int64_t items, std::int64_t order) {
  return time_factors<linalg::ldl_factorization>(symmetric({items, order, order}, ig::float64, 0));
}

figure time_tridiagonal(std::int64_t items, std::int64_t order) {
  const array lower = uniform({items, order - 1});
  const array diagonal = ig::eval(uniform({items, order}) + 3);
  const array upper = uniform({items, order - 1});
  const array b = uniform({items, order, 1});
  const auto check = [=](const array& solutions) {
    const array x = ig::squeeze(solutions, -1);
    const array residual = ig::squeeze(b, -1) - diagonal * x;
    residual(ig::slice(), ig::slice(1, order)) -= lower * x(ig::slice(), ig::slice(-1));
    residual(ig::slice(), ig::slice(-1)) -= upper * x(ig::slice(), ig::slice(1, order));
    expect_near(ig::max(ig::abs(residual)).item<double>(), 0, 1e-5);
  };
  return measure({{lower, diagonal, upper, b},
                  [=] { return linalg::solve_tridiagonal(lower, diagonal, upper, b); },
                  check});
}

const cases registered{
    {"L7.float64", [] { return time_solve(1, 16384, 1, ig::float64); }},
    {"L7.float32", [] { return time_solve(1, 16384, 1, ig::float32); }},
    {"L8.cholesky", [] { return time_cholesky(1, 16384, ig::float64); }},
    {"C3.lu",
     [] {
       return time_factors<linalg::lu_factorization>(normals({4096, 4096}, ig::float64));
     }},
    {"C3.cholesky", [] { return time_cholesky(1, 4096, ig::float64); }},
    {"shapes.factor.cholesky_float32", [] { return time_cholesky(1, sized(16384, 4096), ig::float32); }},
    {"shapes.factor.cholesky_batch", [] { return time_cholesky(1024, 128, ig::float32); }},
    {"shapes.factor.solve_batch", [] { return time_solve(1024, 128, 1, ig::float32); }},
    {"shapes.factor.solve_square", [] { return time_solve(1, 2048, 2048, ig::float64); }},
    {"shapes.factor.inverse", [] { return time_inverse(1, 2048); }},
    {"shapes.factor.ldl", [] { return time_ldl(1, sized(4096, 2048)); }},
    {"shapes.factor.tridiagonal_long", [] { return time_tridiagonal(1, 1 << 22); }},
    {"shapes.factor.tridiagonal_batch", [] { return time_tridiagonal(1 << 16, 256); }},
};

}  // namespace
}  // namespace bench
