#include "bench/harness/workload.hpp"

// Eigenvalues and singular values of large and middling matrices, with entries uniform in [0, 1).
namespace bench {
namespace {

namespace la = ig::linalg;
using ig::array;

std::int64_t large() { return ig::default_device().is_gpu() ? 4096 : 1024; }

void expect_close(const array& actual, const array& expected) {
  const double error = (la::vector_norm(actual - expected) / la::vector_norm(expected)).item<double>();
  expect_near(error, 0, ig::real_type(actual.dtype()) == ig::float64 ? 1e-12 : 1e-4);
}

figure time_svd(const ig::dims& shape, ig::dtype type = ig::float64) {
  const array a = uniform(shape, type);
  const auto decompose = [=] { return la::svd(a, {.full_matrices = false}); };
  return measure({.reads = {a},
                  .call = [=] { return decompose().s; },
                  .check =
                      [=](const array& s) {
                        const la::svd_result parts = decompose();
                        expect_close(ig::matmul(parts.u * ig::expand_dims(s, -2), parts.vh), a);
                        expect_close(ig::matmul(ig::matrix_transpose(parts.u), a),
                                     ig::expand_dims(s, -1) * parts.vh);
                      }});
}

figure time_svdvals(std::int64_t order) {
  const array a = uniform({order, order}, ig::float64);
  return measure({.reads = {a},
                  .call = [=] { return la::svdvals(a); },
                  .check = [=](const array& s) { expect_close(la::vector_norm(s), la::vector_norm(a)); }});
}

figure time_eigen(la::eig_result (*decompose)(const array&), const array& a) {
  return measure({.reads = {a},
                  .call = [=] { return decompose(a).eigenvalues; },
                  .check =
                      [=](const array& values) {
                        const array vectors = decompose(a).eigenvectors;
                        expect_close(vectors * ig::expand_dims(values, -2), ig::matmul(a, vectors));
                      }});
}

figure time_eigh(const ig::dims& shape, ig::dtype type = ig::float64) {
  const array half = uniform(shape, type);
  return time_eigen([](const array& a) { return la::eigh(a); },
                    ig::eval(ig::tril(half) + ig::matrix_transpose(ig::tril(half, -1))));
}

const cases registered{
    {"L6",
     [] {
       return time_svd({large(), large()});
     }},
    {"L8.eigh",
     [] {
       return time_eigh({large(), large()});
     }},
    {"C3.svd",
     [] {
       return time_svd({1024, 1024});
     }},
    {"C3.eigh",
     [] {
       return time_eigh({2048, 2048});
     }},
    {"shapes.spectra.svd.float32",
     [] {
       return time_svd({1024, 1024}, ig::float32);
     }},
    {"shapes.spectra.svd.tall",
     [] {
       return time_svd({1 << 18, 64});
     }},
    {"shapes.spectra.svd.batch",
     [] {
       return time_svd({16, 256, 256});
     }},
    {"shapes.spectra.svdvals", [] { return time_svdvals(1024); }},
    {"shapes.spectra.eigh.batch",
     [] {
       return time_eigh({64, 200, 200}, ig::float32);
     }},
    {"shapes.spectra.eig",
     [] {
       return time_eigen([](const array& a) { return la::eig(a); }, uniform({512, 512}, ig::float64));
     }},
};

}  // namespace
}  // namespace bench
