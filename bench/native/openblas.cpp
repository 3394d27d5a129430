#include <cblas.h>

#include <cmath>
#include <random>
#include <vector>

#include "bench/harness/cases.hpp"
#include "bench/harness/product_sizes.hpp"

// OpenBLAS called directly, with its own threads, into a result that is already allocated.
namespace bench {
namespace {

/// `Parts` values of T make an element.
template <class T, int Parts, auto Gemm>
class product {
 public:
  explicit product(const product_size& size)
      : size_(size),
        a_(uniform(size.items * size.m * size.k)),
        b_(uniform(size.items * size.k * size.n)),
        c_(size.items * size.m * size.n * Parts) {}

  void multiply() {
    const auto [items, m, k, n] = size_;
    for (std::int64_t i = 0; i < items; ++i) {
      Gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, argument(one), &a_[i * m * k * Parts], k,
           &b_[i * k * n * Parts], n, argument(zero), &c_[i * m * n * Parts], n);
    }
  }

  void take_roots() {
    T* values = c_.data();
#pragma omp parallel for simd
    for (std::size_t i = 0; i < c_.size(); ++i) values[i] = std::sqrt(values[i]);
  }

 private:
  static constexpr T one[] = {1, 0};
  static constexpr T zero[] = {0, 0};

  static auto argument(const T* number) {
    if constexpr (Parts == 2) {
      return number;
    } else {
      return *number;
    }
  }

  static std::vector<T> uniform(std::int64_t count) {
    std::minstd_rand engine(std::random_device{}());
    std::uniform_real_distribution<float> draw;
    std::vector<T> values(count * Parts);
    for (T& value : values) value = draw(engine);
    return values;
  }

  product_size size_;
  std::vector<T> a_;
  std::vector<T> b_;
  std::vector<T> c_;
};

using single_product = product<float, 1, cblas_sgemm>;

template <class Product>
std::function<figure()> timed(product_size size) {
  return [=] {
    Product work(size);
    return figure{median_seconds([&] { work.multiply(); })};
  };
}

figure time_alternation() {
  single_product work(middling_product);
  const double seconds = median_seconds([&] {
    for (int i = 0; i < alternations; ++i) {
      work.multiply();
      work.take_roots();
    }
  });
  return {seconds / alternations};
}

const cases openblas{
    {"C3.product.float32", timed<single_product>(large_real_product)},
    {"C3.product.float64", timed<product<double, 1, cblas_dgemm>>(large_real_product)},
    {"C3.product.complex64", timed<product<float, 2, cblas_cgemm>>(large_complex_product)},
    {"C3.product.complex128", timed<product<double, 2, cblas_zgemm>>(large_complex_product)},
    {"C3.product.alternating", time_alternation},
    {"C3.product.batch8", timed<single_product>(batch_of_8)},
    {"C3.product.batch32", timed<single_product>(batch_of_32)},
};

}  // namespace

std::map<std::string, std::string> about() { return {{"OpenBLAS", openblas_get_config()}}; }

}  // namespace bench
