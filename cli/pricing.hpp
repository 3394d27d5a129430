#pragma once

#include <cmath>
#include <numbers>
#include <utility>

#include "ingot/array.hpp"
#include "ingot/elementwise.hpp"

// European call options. Each function returns a pending expression, so its work is one kernel.
namespace ingot::pricing {

/// The standard normal distribution function.
inline array normal_cdf(array x) { return 0.5 + 0.5 * erf(std::move(x) * (1 / std::numbers::sqrt2)); }

/// The Black-Scholes price. `rate` and `volatility` are annual, the rate continuously compounded.
inline array black_scholes_call(const array& spot, const array& strike, const array& years, double rate,
                                double volatility) {
  const array spread = volatility * sqrt(years);
  const array d1 = (log(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;
  return spot * normal_cdf(d1) - strike * exp(-rate * years) * normal_cdf(d1 - spread);
}

/// What one option pays at expiry on each path, given a standard normal draw for each.
/// The mean, discounted by exp(-rate * years), estimates the price.
inline array call_payoff(array normals, double spot, double strike, double years, double rate,
                         double volatility) {
  const double drift = (rate - volatility * volatility / 2) * years;
  return maximum(spot * exp(drift + volatility * std::sqrt(years) * std::move(normals)) - strike, 0);
}

}  // namespace ingot::pricing
