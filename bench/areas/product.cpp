#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

#include "bench/harness/products.hpp"
#include "bench/harness/type_named.hpp"
#include "bench/harness/workload.hpp"

namespace bench {
namespace {

using number = std::complex<double>;

ig::array normals(std::int64_t rows, std::int64_t columns, ig::dtype type, bool transposed) {
  if (transposed) return ig::transpose(normals(columns, rows, type, false));
  const auto part = [&] {
    return draws().normal({rows, columns}, std::max(ig::real_type(type), ig::float32));
  };
  return ig::eval(ig::is_complex(type) ? part() + number(0, 1) * part() : part().astype(type));
}

double tolerance_of(ig::dtype type) {
  const ig::dtype precision = ig::real_type(type);
  return precision == ig::float64 ? 1e-12 : precision == ig::float32 ? 1e-4 : 3e-2;
}

number sum_of_products(const ig::array& a, const ig::array& b, std::int64_t i, std::int64_t j) {
  const auto row = a(i).to_vector<number>();
  const auto column = b(ig::slice(), j).to_vector<number>();
  return std::inner_product(row.begin(), row.end(), column.begin(), number{});
}

/// Compares the corners and a few elements between them with sums worked out on the host.
void check_product(const ig::array& a, const ig::array& b, const ig::array& c) {
  const double scale = std::sqrt(static_cast<double>(a.shape(1)));
  for (const std::int64_t sevenths : {0, 2, 3, 7}) {
    const std::int64_t i = (c.shape(0) - 1) * sevenths / 7;
    const std::int64_t j = (c.shape(1) - 1) * sevenths / 7;
    expect_near(std::abs(c(i, j).item<number>() - sum_of_products(a, b, i, j)) / scale, 0,
                tolerance_of(c.dtype()));
  }
}

figure product(const product_case& p, ig::product_precision precision = ig::product_precision::full) {
  const ig::array a = normals(p.m, p.k, type_named(p.type), p.a_transposed);
  const ig::array b = normals(p.k, p.n, type_named(p.type), p.b_transposed);
  return measure({.reads = {a, b},
                  .call = [&] { return ig::matmul(a, b, {.method = {.precision = precision}}); },
                  .check = [&](const ig::array& c) { check_product(a, b, c); },
                  .batch = p.calls()});
}

/// A square result with a bias of one row, and then GELU or else bounds of -1 and 1.
figure with_epilogue(ig::dtype type, std::int64_t k, bool gelu) {
  const std::int64_t n = ig::default_device().is_gpu() ? 8192 : 2048;
  const ig::array a = ig::eval(normals(n, k, type, false) / std::sqrt(k));
  const ig::array b = normals(k, n, type, false);
  const ig::array bias = normals(1, n, type, false);
  const ig::matmul_options options =
      gelu ? ig::matmul_options{.bias = bias, .activation = ig::activation::gelu}
           : ig::matmul_options{.bias = bias, .min = -1, .max = 1};
  const auto check = [&](const ig::array& c) {
    for (std::int64_t i = 0; i < n; i += n / 7) {
      const double x = sum_of_products(a, b, i, n - 1 - i).real() + at(bias, {0, n - 1 - i});
      const double expected = gelu ? x * std::erfc(-x / std::sqrt(2.0)) / 2 : std::clamp(x, -1.0, 1.0);
      expect_near(at(c, {i, n - 1 - i}) - expected, 0, tolerance_of(type));
    }
  };
  return measure({.reads = {a, b, bias}, .call = [&] { return ig::matmul(a, b, options); }, .check = check});
}

const cases epilogues{
    {"shapes.epilogue.float16.128", [] { return with_epilogue(ig::float16, 128, true); }},
    {"shapes.epilogue.float16.1024", [] { return with_epilogue(ig::float16, 1024, true); }},
    {"shapes.epilogue.float16.8192", [] { return with_epilogue(ig::float16, 8192, true); }},
    {"shapes.epilogue.float16.clip", [] { return with_epilogue(ig::float16, 1024, false); }},
    {"shapes.epilogue.float64.128", [] { return with_epilogue(ig::float64, 128, true); }},
    {"shapes.epilogue.float64.clip", [] { return with_epilogue(ig::float64, 512, false); }}};

const cases large{
    {"B1.full", [] { return product(large_product("float32")); }},
    {"B1.two_terms", [] { return product(large_product("float32"), ig::product_precision::two_terms); }},
    {"B2", [] { return product(large_product("complex64")); }},
    {"B3.float64", [] { return product(large_product("float64")); }},
    {"B3.float16", [] { return product(large_product("float16")); }}};

const case_family sizes{"products.", [](const std::string& name) { return product(product_case(name)); }};

}  // namespace
}  // namespace bench
