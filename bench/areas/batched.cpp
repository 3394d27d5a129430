#include <numeric>

#include "bench/harness/workload.hpp"

// Many small products at once.
namespace bench {
namespace {

/// For one matrix each, or for batches.
checker sums_of(const ig::array& a, const ig::array& b) {
  return sampled([=](const ig::dims& i) {
    const auto row = (a.ndim() == 3 ? a(i[0], i[1]) : a(i[0])).to_vector<double>();
    const auto column = (b.ndim() == 3 ? b(i[0]) : b)(ig::slice(), i.back()).to_vector<double>();
    return std::inner_product(row.begin(), row.end(), column.begin(), 0.0);
  });
}

figure product(const ig::dims& left, const ig::dims& right, ig::dtype type = ig::float32) {
  const ig::array a = uniform(left, type);
  const ig::array b = uniform(right, type);
  return measure({.reads = {a, b}, .call = [=] { return ig::matmul(a, b); }, .check = sums_of(a, b)});
}

figure squares(std::int64_t items, std::int64_t side, ig::dtype type = ig::float32) {
  return product({items, side, side}, {items, side, side}, type);
}

figure list() {
  std::vector<ig::array> a;
  std::vector<ig::array> b;
  for (std::int64_t i = 0; i < 2000; ++i) {
    a.push_back(uniform({1 + i * 7 % 64, 1 + i * 11 % 61}));
    b.push_back(uniform({1 + i * 11 % 61, 1 + i * 13 % 59}));
  }
  return measure(
      {.reads = {}, .call = [&] { return ig::matmul(a, b).back(); }, .check = sums_of(a.back(), b.back())});
}

const cases batched{
    {"B4.8", [] { return squares(200'000, 8); }},
    {"B4.32", [] { return squares(200'000, 32); }},
    {"shapes.batched.3", [] { return squares(2'000'000, 3, ig::float64); }},
    {"shapes.batched.17", [] { return squares(100'000, 17); }},
    {"shapes.batched.float16", [] { return squares(200'000, 16, ig::float16); }},
    {"shapes.batched.dots",
     [] {
       return product({500'000, 1, 64}, {500'000, 64, 1});
     }},
    {"shapes.batched.points",
     [] {
       return product({8'000'000, 3}, {3, 3});
     }},
    {"shapes.batched.list", list},
};

}  // namespace
}  // namespace bench
