#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "bench/harness/cases.hpp"

// The option pricing problems, and their answers, for Ingot and its C++ peers alike.
namespace bench::market {

inline constexpr double rate = 0.03;
inline constexpr double volatility = 0.2;

/// Inputs are uniform from `low` to `low + width`.
struct range {
  float low;
  float width;
};
inline constexpr range money{50, 100};
inline constexpr range years{0.25F, 2};

/// The size of the CPU's cases.
inline constexpr std::int64_t cpu_count = 1 << 24;

/// Prices near 100 cancel, so float32 leaves about this much.
inline constexpr double price_tolerance = 1e-4;

template <class Real>
Real call_price(Real spot, Real strike, Real term) {
  const auto cdf = [](Real x) { return Real(0.5) + Real(0.5) * std::erf(x * Real(1 / std::numbers::sqrt2)); };
  const Real spread = Real(volatility) * std::sqrt(term);
  const Real d1 = (std::log(spot / strike) + Real(rate + volatility * volatility / 2) * term) / spread;
  return spot * cdf(d1) - strike * std::exp(Real(-rate) * term) * cdf(d1 - spread);
}

/// Checks the mean of max(100 exp(0.01 + 0.2 z) - 100, 0) over `paths` draws, to six standard errors.
inline void expect_mean_payoff(double mean, std::int64_t paths) {
  const double exact = std::exp(rate) * call_price(100.0, 100.0, 1.0);
  const double deviation = 14.6;
  expect_near(mean, exact, 6 * deviation / std::sqrt(static_cast<double>(paths)) / exact);
}

}  // namespace bench::market
