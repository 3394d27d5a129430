#include <numeric>

#include "bench/harness/workload.hpp"

// The BLAS routines but gemm. Each works in place, so the check runs it once more on a fresh output.
namespace bench {
namespace {

namespace blas = ig::blas;
using ig::array;

std::int64_t sized(std::int64_t on_gpu, std::int64_t on_cpu) {
  return ig::default_device().is_gpu() ? on_gpu : on_cpu;
}

/// Compares some elements of a result with the sum over k of left[..., i, k] right[..., k, j].
void expect_product(const array& result, const array& left, const array& right, bool lower_only = false) {
  const auto element = [&](const ig::dims& index) {
    if (lower_only && index[2] > index[1]) return at(result, index);
    const auto row = left(index[0], index[1]).to_vector<double>();
    const auto column = right(index[0], ig::slice(), index[2]).to_vector<double>();
    return std::inner_product(row.begin(), row.end(), column.begin(), 0.0);
  };
  sampled(element, {.tolerance = result.dtype() == ig::float64 ? 1e-11 : 1e-4})(result);
}

/// So near the identity that repeated calls neither overflow nor vanish.
array square(std::int64_t items, std::int64_t order, ig::dtype type) {
  return ig::eval(uniform({items, order, order}, type) / (16 * order) + ig::eye(order, type));
}

figure time_triangular(bool solve, std::int64_t items, std::int64_t order, std::int64_t columns,
                       ig::dtype type = ig::float32) {
  const array a = square(items, order, type);
  const array b = uniform({items, order, columns}, type);
  const auto apply = [=](const array& x) {
    (solve ? blas::trsm : blas::trmm)(1, a, x, {});
    return x;
  };
  return measure({.reads = {a, b},
                  .call = [=, x = ig::eval(b.copy())] { return apply(x); },
                  .check =
                      [=](const array&) {
                        const array x = apply(b.copy());
                        expect_product(solve ? b : x, ig::tril(a), solve ? x : b);
                      }});
}

figure time_symm(std::int64_t items, std::int64_t order, std::int64_t columns) {
  const array a = uniform({items, order, order});
  const array b = uniform({items, order, columns});
  const array c = ig::empty_like(b);
  return measure(
      {.reads = {a, b},
       .call = [=] { return blas::symm(1, a, b, 0, c), c; },
       .check =
           [=](const array&) { expect_product(c, ig::tril(a) + ig::matrix_transpose(ig::tril(a, -1)), b); }});
}

figure time_syrk(std::int64_t items, std::int64_t order, std::int64_t depth, ig::dtype type = ig::float32) {
  const array a = uniform({items, order, depth}, type);
  const array c = uniform({items, order, order}, type);
  return measure({.reads = {a},
                  .call = [=] { return blas::syrk(1, a, 0, c), c; },
                  .check = [=](const array&) { expect_product(c, a, ig::matrix_transpose(a), true); }});
}

figure time_dot() {
  const array x = uniform({sized(1 << 26, 1 << 24)});
  const array y = uniform(x.shape());
  return measure({.reads = {x, y},
                  .call = [=] { return blas::dot(x, y); },
                  .check =
                      [=](const array& total) {
                        const auto left = x.to_vector<float>();
                        const auto right = y.to_vector<float>();
                        expect_near(total.item<double>(),
                                    std::inner_product(left.begin(), left.end(), right.begin(), 0.0), 1e-6);
                      }});
}

figure time_rot() {
  const array start = uniform({2, sized(1 << 26, 1 << 24)});
  const auto rotate = [](const array& rows) { return blas::rot(rows(0), rows(1), 0.6, 0.8), rows; };
  const auto expected = [=](const ig::dims& index) {
    const double other = at(start, {1 - index[0], index[1]});
    return 0.6 * at(start, index) + (index[0] == 0 ? 0.8 : -0.8) * other;
  };
  return measure({.reads = {start},
                  .call = [=, rows = ig::eval(start.copy())] { return rotate(rows); },
                  .check = [=](const array&) { sampled(expected)(rotate(start.copy())); }});
}

std::int64_t large() { return sized(8192, 2048); }
std::int64_t many() { return sized(100'000, 20'000); }

const cases registered{
    {"shapes.blas.dot", time_dot},
    {"shapes.blas.rot", time_rot},
    {"shapes.blas.symv", [] { return time_symm(1, 8192, 1); }},
    {"shapes.blas.trsv", [] { return time_triangular(true, 1, 8192, 1); }},
    {"shapes.blas.trsv_batch", [] { return time_triangular(true, many(), 32, 1); }},
    {"shapes.blas.symm", [] { return time_symm(1, large(), large()); }},
    {"shapes.blas.syrk", [] { return time_syrk(1, large(), large()); }},
    {"shapes.blas.syrk_deep", [] { return time_syrk(1, 64, 1 << 20, ig::float64); }},
    {"shapes.blas.syrk_batch", [] { return time_syrk(many(), 32, 32); }},
    {"shapes.blas.trmm", [] { return time_triangular(false, 1, large(), large()); }},
    {"shapes.blas.trsm", [] { return time_triangular(true, 1, large(), large()); }},
    {"shapes.blas.trsm_float64", [] { return time_triangular(true, 1, large(), large(), ig::float64); }},
    {"shapes.blas.trsm_batch8", [] { return time_triangular(true, 10 * many(), 8, 8); }},
    {"shapes.blas.trsm_batch32", [] { return time_triangular(true, many(), 32, 32); }},
    {"shapes.blas.trsm_batch200", [] { return time_triangular(true, many() / 100, 200, 200); }},
};

}  // namespace
}  // namespace bench
