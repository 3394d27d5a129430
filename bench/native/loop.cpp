#include <algorithm>

#include "bench/native/pricing.hpp"

// Plain loops over the standard library, as the compiler leaves them.
namespace bench {
namespace {

void price_block(const float* spot, const float* strike, const float* years, float* price) {
  for (int i = 0; i < native::block; ++i) price[i] = market::call_price(spot[i], strike[i], years[i]);
}

float sum_block(std::mt19937& engine) {
  std::normal_distribution<float> normal;
  float total = 0;
  for (int i = 0; i < native::block; ++i) {
    total += std::max(100 * std::exp(0.01F + 0.2F * normal(engine)) - 100, 0.0F);
  }
  return total;
}

const cases loop{
    {"C1.formula", [] { return native::formula(price_block); }},
    {"C1.paths", [] { return native::monte_carlo(sum_block); }},
};

}  // namespace

std::map<std::string, std::string> about() {
  return {{"compiler", __VERSION__}, {"march", INGOT_BENCH_MARCH}};
}

}  // namespace bench
