#pragma once

#include <omp.h>

#include <random>
#include <vector>

#include "bench/harness/market.hpp"

// Runs a C++ peer's pricing kernels over blocks, on OMP_NUM_THREADS threads.
namespace bench::native {

inline constexpr int block = 1024;

inline std::vector<float> uniform_in(market::range span, std::mt19937& engine) {
  std::uniform_real_distribution<float> distribution(span.low, span.low + span.width);
  std::vector<float> values(market::cpu_count);
  for (float& value : values) value = distribution(engine);
  return values;
}

/// `price_block(spot, strike, years, price)` prices one block of options.
template <class Kernel>
figure formula(Kernel price_block) {
  std::mt19937 engine(std::random_device{}());
  const std::vector<float> spot = uniform_in(market::money, engine);
  const std::vector<float> strike = uniform_in(market::money, engine);
  const std::vector<float> years = uniform_in(market::years, engine);
  std::vector<float> price(market::cpu_count);
  const double seconds = median_seconds([&] {
#pragma omp parallel for
    for (std::int64_t i = 0; i < market::cpu_count; i += block) {
      price_block(&spot[i], &strike[i], &years[i], &price[i]);
    }
  });
  for (std::int64_t i = market::cpu_count - 1; i >= 0; i -= 4099) {
    expect_near(price[i], market::call_price<double>(spot[i], strike[i], years[i]), market::price_tolerance);
  }
  return {seconds};
}

/// `sum_block(engine)` draws one block of paths and sums their payoffs.
template <class Kernel>
figure monte_carlo(Kernel sum_block) {
  unsigned seed = std::random_device{}();
  double mean = 0;
  const double seconds = median_seconds([&] {
    double total = 0;
#pragma omp parallel reduction(+ : total)
    {
      std::mt19937 engine(seed + omp_get_thread_num());
#pragma omp for
      for (std::int64_t i = 0; i < market::cpu_count; i += block) total += sum_block(engine);
    }
    seed += omp_get_max_threads();
    mean = total / market::cpu_count;
  });
  market::expect_mean_payoff(mean, market::cpu_count);
  return {seconds};
}

}  // namespace bench::native
