#include <complex>
#include <numeric>

#include "bench/harness/product_sizes.hpp"
#include "bench/harness/workload.hpp"

// Matrix products at sizes that suit the CPU.
namespace bench {
namespace {

ig::array operand(const product_size& size, std::int64_t rows, std::int64_t columns, ig::dtype type) {
  const ig::dims shape = size.items > 1 ? ig::dims{size.items, rows, columns} : ig::dims{rows, columns};
  if (ig::is_integer(type)) return ig::eval((100 * uniform(shape)).astype(type));
  const ig::array real = uniform(shape, ig::real_type(type));
  return ig::is_complex(type) ? ig::eval(real + std::complex<double>(0, 1) * uniform(shape, real.dtype()))
                              : real;
}

/// An element of a b, summed on the host, with its two parts added: the real part alone would cancel.
double element_of(const ig::array& a, const ig::array& b, const ig::dims& index) {
  const auto values = [&](const ig::array& x, std::int64_t row) {
    return (x.ndim() == 3 ? x(index[0], row) : x(row))
        .astype(ig::complex128)
        .to_vector<std::complex<double>>();
  };
  const auto row = values(a, index[index.size() - 2]);
  const auto column = values(ig::matrix_transpose(b), index.back());
  const auto sum = std::inner_product(row.begin(), row.end(), column.begin(), std::complex<double>());
  return sum.real() + sum.imag();
}

figure time_product(const ig::array& a, const ig::array& b, int batch = 1) {
  const checker check = sampled([=](const ig::dims& index) { return element_of(a, b, index); }, {.count = 8});
  return measure({.reads = {a, b},
                  .call = [=] { return ig::matmul(a, b); },
                  .check = [=](const ig::array& c) { check(ig::real(c) + ig::imag(c)); },
                  .batch = batch});
}

std::function<figure()> product(product_size size, ig::dtype type = ig::float32, int batch = 1) {
  return [=] {
    return time_product(operand(size, size.m, size.k, type), operand(size, size.k, size.n, type), batch);
  };
}

figure time_gram(std::int64_t rows, std::int64_t columns) {
  const ig::array x = uniform({rows, columns});
  return time_product(ig::transpose(x), x);
}

/// Products and element-wise work take turns, each on all threads.
figure time_alternation(const product_size& size) {
  const ig::array a = uniform({size.m, size.k});
  const ig::array b = uniform({size.k, size.n});
  return measure({.reads = {a, b},
                  .call = [=] { return ig::sqrt(ig::matmul(a, b)); },
                  .check = sampled([=](const ig::dims& index) { return std::sqrt(element_of(a, b, index)); }),
                  .batch = alternations});
}

const cases cpu_product{
    {"C3.product.float32", product(large_real_product)},
    {"C3.product.float64", product(large_real_product, ig::float64)},
    {"C3.product.complex64", product(large_complex_product, ig::complex64)},
    {"C3.product.complex128", product(large_complex_product, ig::complex128)},
    {"C3.product.alternating", [] { return time_alternation(middling_product); }},
    {"C3.product.batch8", product(batch_of_8)},
    {"C3.product.batch32", product(batch_of_32)},
    {"C3.product.single4", product({1, 4, 4, 4}, ig::float32, 500)},
    {"C3.product.single16", product({1, 16, 16, 16}, ig::float32, 500)},
    {"shapes.product.odd_batch", product({100'000, 7, 5, 9})},
    {"shapes.product.vector_batch", product({100'000, 16, 16, 1})},
    {"shapes.product.middling_batch", product({64, 200, 200, 200})},
    {"shapes.product.long_inner", product({1, 8, 1'000'000, 8}, ig::float64)},
    {"shapes.product.gram", [] { return time_gram(4096, 1024); }},
    {"shapes.product.float16", product({1, 256, 256, 256}, ig::float16)},
    {"shapes.product.int32", product({1, 512, 512, 512}, ig::int32)},
};

}  // namespace
}  // namespace bench
