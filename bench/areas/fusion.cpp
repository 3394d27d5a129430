#include <stdexcept>

#include "bench/harness/market.hpp"
#include "bench/harness/patterns.hpp"
#include "cli/pricing.hpp"

namespace bench {
namespace {

constexpr std::int64_t large = 1 << 27;
constexpr std::int64_t small = 4096;
constexpr int calls_between_waits = 500;

ig::array uniform_in(market::range span, std::int64_t count) {
  return ig::eval(span.low + span.width * draws().uniform({count}, ig::float32));
}

workload formula(std::int64_t count, int batch = 1) {
  const ig::array spot = uniform_in(market::money, count);
  const ig::array strike = uniform_in(market::money, count);
  const ig::array years = uniform_in(market::years, count);
  const auto exact = [=](const ig::dims& i) {
    return market::call_price(at(spot, i), at(strike, i), at(years, i));
  };
  return {.reads = {spot, strike, years},
          .call =
              [=] {
                return ig::pricing::black_scholes_call(spot, strike, years, market::rate, market::volatility);
              },
          .check = sampled(exact, {.tolerance = market::price_tolerance}),
          .batch = batch};
}

workload monte_carlo(std::int64_t paths) {
  const auto mean_payoff = [=] {
    return ig::mean(ig::maximum(100 * ig::exp(0.01 + 0.2 * draws().normal({paths}, ig::float32)) - 100, 0));
  };
  return {.reads = {}, .call = mean_payoff, .check = [=](const ig::array& mean) {
            market::expect_mean_payoff(mean.item<double>(), paths);
          }};
}

workload repeated_addition(std::int64_t count) {
  return addition(uniform({count}), uniform({count}), calls_between_waits);
}

/// The time for each node of a recording of a hundred additions.
figure replayed_addition(std::int64_t count) {
  constexpr int nodes = 100;
  workload work = addition(uniform({count}), uniform({count}));
  ig::array result;
  ig::recording additions = ig::record([&result, add = work.call] {
    for (int i = 0; i < nodes; ++i) result = ig::eval(add());
  });
  work.call = [&] {
    additions.replay();
    return result;
  };
  work.batch = calls_between_waits / nodes;
  figure each = measure(work);
  each.value /= nodes;
  return each;
}

/// The first call of the formula in this process, whose kernel must come from `source`.
figure first_call(std::int64_t ig::work_counters::*source) {
  const workload work = formula(large);
  // Another expression loads the compiler, and leaves a block for the result in the pool.
  ig::eval(ig::tanh(work.reads[0]) * work.reads[1]);
  ig::synchronize();

  const ig::work_counters before = ig::counters();
  ig::array result;
  const double seconds = seconds_of([&] {
    result = ig::eval(work.call());
    ig::synchronize();
  });
  if (ig::default_device().is_gpu() && ig::counters().*source == before.*source) {
    throw std::runtime_error("the kernel cache was not in the state that this case needs");
  }
  work.check(result);
  return {seconds};
}

/// The most that one call holds beyond a block for its result.
figure extra_memory(const workload& work) {
  const std::int64_t before = ig::memory_stats().bytes_in_use;
  ig::reset_peak_memory();
  const ig::array result = ig::eval(work.call());
  ig::synchronize();
  const ig::memory_statistics after = ig::memory_stats();
  work.check(result);

  const ig::array same_size = ig::empty_like(result);
  const std::int64_t block = ig::memory_stats().bytes_in_use - after.bytes_in_use;
  return {static_cast<double>(after.peak_bytes_in_use - before - block)};
}

const cases fusion{
    {"F1", [] { return measure(formula(large)); }},
    {"F2", [] { return measure(formula(small, calls_between_waits)); }},
    {"F3", [] { return measure(repeated_addition(small)); }},
    {"F3.replay", [] { return replayed_addition(small); }},
    {"F4", [] { return measure(monte_carlo(1 << 28)); }},
    {"F5", [] { return measure(summation(uniform({large}))); }},
    {"F6",
     [] {
       return measure(permuted_copy(uniform({96, 96, 96, 96}), {3, 1, 0, 2}));
     }},
    {"F7.cold", [] { return first_call(&ig::work_counters::kernels_compiled); }},
    {"F7.disk", [] { return first_call(&ig::work_counters::kernels_from_disk); }},
    {"C1.formula", [] { return measure(formula(market::cpu_count)); }},
    {"C1.paths", [] { return measure(monte_carlo(market::cpu_count)); }},
    {"C2", [] { return measure(repeated_addition(16)); }},
    {"MEM.formula", [] { return extra_memory(formula(market::cpu_count)); }},
    {"MEM.paths", [] { return extra_memory(monte_carlo(market::cpu_count)); }},
};

}  // namespace
}  // namespace bench
