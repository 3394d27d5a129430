#include <complex>

#include "bench/harness/workload.hpp"

// Eigenvalues and singular values of many small matrices. The calls wait for their check for failure.
namespace bench {
namespace {

ig::array normal_matrices(const ig::dims& shape, ig::dtype type) {
  const ig::array real = draws().normal(shape, ig::float32);
  if (!ig::is_complex(type)) return ig::eval(real.astype(type));
  return ig::eval((real + std::complex(0.0F, 1.0F) * draws().normal(shape, ig::float32)).astype(type));
}

/// The values of a matrix have the sum of squares that its entries have.
checker keeps_the_norm(const ig::array& a) {
  return [=](const ig::array& values) {
    const auto norm = [](const ig::array& x) {
      return ig::linalg::vector_norm(x.to(ig::cpu)).item<double>();
    };
    for (const std::int64_t item : {std::int64_t{0}, a.shape(0) / 2, a.shape(0) - 1}) {
      expect_near(norm(values(item)), norm(a(item)), 1e-5);
    }
  };
}

figure eigh(std::int64_t items, std::int64_t n, ig::dtype type = ig::float32) {
  const ig::array half = normal_matrices({items, n, n}, type);
  const ig::array a = ig::eval(half + ig::conj(ig::matrix_transpose(half)));
  return measure(
      {.reads = {a}, .call = [=] { return ig::linalg::eigh(a).eigenvalues; }, .check = keeps_the_norm(a)});
}

figure svd(std::int64_t items, std::int64_t m, std::int64_t n, ig::dtype type = ig::float32) {
  const ig::array a = normal_matrices({items, m, n}, type);
  return measure({.reads = {a},
                  .call = [=] { return ig::linalg::svd(a, {.full_matrices = false}).s; },
                  .check = keeps_the_norm(a)});
}

const cases batched_spectra{
    {"L3.3", [] { return eigh(16'384, 3); }},
    {"L3.32", [] { return eigh(16'384, 32); }},
    {"L4.3", [] { return svd(16'384, 3, 3); }},
    {"L4.32", [] { return svd(16'384, 32, 32); }},
    {"shapes.small_spectra.eigh.float64", [] { return eigh(16'384, 12, ig::float64); }},
    {"shapes.small_spectra.eigh.complex64", [] { return eigh(16'384, 8, ig::complex64); }},
    {"shapes.small_spectra.eigh.48", [] { return eigh(1024, 48); }},
    {"shapes.small_spectra.svd.complex128", [] { return svd(4096, 16, 16, ig::complex128); }},
    {"shapes.small_spectra.svd.tall", [] { return svd(4096, 30, 3); }},
    {"shapes.small_spectra.svd.64", [] { return svd(64, 64, 64); }},
};

}  // namespace
}  // namespace bench
