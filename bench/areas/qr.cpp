#include "bench/harness/workload.hpp"

// QR and least squares.
namespace bench {
namespace {

using ig::array;

/// Normal draws. On the CPU, the first axis of a tall or batched case is an eighth as long.
array matrices(ig::dims shape, ig::dtype type = ig::float64) {
  if (!ig::default_device().is_gpu()) shape[0] /= 8;
  return ig::eval(draws().normal(shape, ig::real_type(type)).astype(type));
}

/// Every column is near the first, which gives a condition of about 64 / spread.
array correlated(double spread) {
  const array a = matrices({1 << 20, 64});
  return ig::eval(a * spread + a(ig::slice(), ig::slice(1)));
}

void expect_small(const array& error, const array& beside) {
  const double tolerance = ig::real_type(error.dtype()) == ig::float64 ? 1e-12 : 1e-4;
  expect_near((ig::max(ig::abs(error)) / ig::max(ig::abs(beside))).item<double>(), 0, tolerance);
}

array adjoint(const array& x) { return ig::conj(ig::matrix_transpose(x)); }

figure time_qr(const array& a) {
  array r;
  return measure({.reads = {a},
                  .call =
                      [&] {
                        const ig::linalg::qr_result factors = ig::linalg::qr(a);
                        r = ig::eval(factors.r);
                        return factors.q;
                      },
                  .check =
                      [&](const array& q) {
                        const array identity = ig::eye(q.shape(-1), q.dtype());
                        expect_small(ig::matmul(q, ig::triu(r)) - a, a);
                        expect_small(ig::matmul(adjoint(q), q) - identity, identity);
                      }});
}

figure time_lstsq(const array& a) {
  const array b = uniform({a.shape(0), 1}, a.dtype());
  return measure({.reads = {a, b},
                  .call =
                      [&] {
                        const ig::linalg::lstsq_result found = ig::linalg::lstsq(a, b);
                        return ig::eval(found.solution, found.residuals);
                      },
                  .check =
                      [&](const array& x) {
                        expect_small(ig::matmul(adjoint(a), b - ig::matmul(a, x)),
                                     ig::matmul(ig::abs(adjoint(a)), b));
                      }});
}

const cases qr_cases = {
    {"L5.qr",
     [] {
       return time_qr(matrices({1 << 20, 64}));
     }},
    {"L5.lstsq",
     [] {
       return time_lstsq(matrices({1 << 20, 64}));
     }},
    {"C3.qr",
     [] {
       return time_qr(uniform({2048, 2048}, ig::float64));
     }},
    {"shapes.qr.condition_1e6", [] { return time_qr(correlated(64e-6)); }},
    {"shapes.qr.condition_1e12", [] { return time_qr(correlated(64e-12)); }},
    {"shapes.qr.lstsq_condition_1e6", [] { return time_lstsq(correlated(64e-6)); }},
    {"shapes.qr.width8",
     [] {
       return time_qr(matrices({1 << 23, 8}));
     }},
    {"shapes.qr.width512",
     [] {
       return time_qr(matrices({1 << 17, 512}));
     }},
    {"shapes.qr.float32",
     [] {
       return time_qr(matrices({1 << 20, 64}, ig::float32));
     }},
    {"shapes.qr.complex128",
     [] {
       return time_qr(matrices({1 << 19, 64}, ig::complex128));
     }},
    {"shapes.qr.square",
     [] {
       return time_qr(uniform({2048, 2048}, ig::float64));
     }},
    {"shapes.qr.batch32",
     [] {
       return time_qr(matrices({8192, 32, 32}, ig::float32));
     }},
    {"shapes.qr.batch256",
     [] {
       return time_qr(matrices({256, 256, 256}, ig::float32));
     }},
};

}  // namespace
}  // namespace bench
