#include <complex>

#include "bench/harness/row_patterns.hpp"
#include "bench/harness/workload.hpp"

namespace bench {
namespace {

using ig::sparse::matrix;
using row_patterns::arrow, row_patterns::scattered, row_patterns::stencil;

/// The CPU's grids have half the side, and its other matrices an eighth of the entries.
std::int64_t side(std::int64_t length) { return ig::default_device().is_gpu() ? length : length / 2; }
std::int64_t power(int bits) { return std::int64_t{1} << (ig::default_device().is_gpu() ? bits : bits - 3); }

struct product_options {
  ig::dtype type = ig::float64;
  /// 0 for a vector.
  std::int64_t width = 0;
  /// Time the product of a matrix that has had no other.
  bool first = false;
  int batch = 1;
};

figure product(const matrix& pattern, const product_options& options = {}) {
  const matrix a = pattern.astype(options.type);
  const ig::dims shape = options.width == 0 ? ig::dims{a.cols()} : ig::dims{a.cols(), options.width};
  const ig::array x = ig::eval(uniform(shape, ig::real_type(options.type)).astype(options.type));
  for (int i = 0; i < 20 && options.width == 0; ++i) ig::matmul(a, x);

  // Copies are made beforehand, and each is used too seldom to get a new layout.
  std::vector<matrix> copies;
  for (int i = 0; i < 48 && options.first; ++i) copies.push_back(a.with_values(a.values()));
  std::size_t calls = 0;
  const auto check = [&](const ig::array& y) {
    const ig::array weights = uniform({a.rows()}, ig::float64);
    const ig::array expected = ig::matmul(ig::matmul(weights, a), x.astype(ig::complex128));
    expect_near(ig::max(ig::abs(ig::matmul(weights, y) / expected - 1)).item<double>(), 0,
                ig::real_type(options.type) == ig::float32 ? 1e-5 : 1e-11);
  };
  return measure({.reads = {a.values(), ig::empty({a.nnz() + a.rows()}, ig::int32), x},
                  .call = [&] { return ig::matmul(options.first ? copies[calls++ % copies.size()] : a, x); },
                  .check = check,
                  .batch = options.batch});
}

matrix graph(int bits) { return scattered(power(bits), 8 * power(bits), 3); }

const cases products{
    {"S1", [] { return product(stencil(side(200), 7)); }},
    {"shapes.spmv.first", [] { return product(stencil(side(200), 7), {.first = true}); }},
    {"shapes.spmv.float32", [] { return product(stencil(side(200), 7), {.type = ig::float32}); }},
    {"shapes.spmv.complex128", [] { return product(stencil(side(200), 7), {.type = ig::complex128}); }},
    {"shapes.spmv.box", [] { return product(stencil(side(128), 27)); }},
    {"shapes.spmv.blocks", [] { return product(stencil(side(64), 27, 3)); }},
    {"shapes.spmv.renumbered", [] { return product(stencil(side(200), 7, 1, true)); }},
    {"shapes.spmv.power_law", [] { return product(graph(22)); }},
    {"shapes.spmv.arrow", [] { return product(arrow(power(23))); }},
    {"shapes.spmv.short_rows", [] { return product(scattered(power(23), power(24))); }},
    {"shapes.spmv.long_rows", [] { return product(scattered(side(16384), power(25))); }},
    {"shapes.spmv.small", [] { return product(stencil(10, 7), {.batch = 100}); }},
    {"shapes.spmm.2", [] { return product(stencil(side(128), 7), {.width = 2}); }},
    {"shapes.spmm.8", [] { return product(stencil(side(128), 7), {.width = 8}); }},
    {"shapes.spmm.32", [] { return product(stencil(side(128), 7), {.width = 32}); }},
    {"shapes.spmm.graph16", [] { return product(graph(20), {.type = ig::float32, .width = 16}); }},
    {"shapes.spmm.graph128", [] { return product(graph(20), {.type = ig::float32, .width = 128}); }}};

}  // namespace
}  // namespace bench
