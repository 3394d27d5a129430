// Prices European calls by the Black-Scholes formula and by Monte Carlo, and checks one against the other.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

#include "ingot/ingot.hpp"
#include "pricing.hpp"
#include "steps.hpp"

namespace ingot::cli {
namespace {

constexpr double rate = 0.03;
constexpr double volatility = 0.2;
constexpr std::uint64_t seed = 42;

/// The formula again, in double precision and without Ingot.
double reference_price(double spot, double strike, double years) {
  const auto cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const double spread = volatility * std::sqrt(years);
  const double present_strike = strike * std::exp(-rate * years);
  const double d1 = std::log(spot / present_strike) / spread + spread / 2;
  return spot * cdf(d1) - present_strike * cdf(d1 - spread);
}

std::int64_t book_size() {
  if (!default_device().is_gpu()) return 1 << 22;
  // An option is four floats. The book takes at most an eighth of a small card.
  const auto fits = static_cast<std::uint64_t>(properties(default_device()).memory_bytes / 8 / 16);
  return std::min<std::int64_t>(1 << 27, static_cast<std::int64_t>(std::bit_floor(fits)));
}

void price_by_formula(report& out) {
  const std::int64_t count = book_size();
  out.heading(fmt::format("Black-Scholes formula: {} call options, float32", count));

  random::generator rng(seed);
  const array spot = 50 + 100 * rng.uniform({count}, float32);
  const array strike = 50 + 100 * rng.uniform({count}, float32);
  const array years = 0.25 + 2 * rng.uniform({count}, float32);
  eval(spot, strike, years);

  array prices;
  out.time(count, "options", [&] {
    prices = array();  // so that each run reuses the memory of the last
    prices = eval(pricing::black_scholes_call(spot, strike, years, rate, volatility));
  });

  const auto sample = [&](const array& x) { return x(slice(0, count, count / 1000)).to_vector<double>(); };
  const std::vector<double> spots = sample(spot), strikes = sample(strike), terms = sample(years);
  std::vector<double> expected(spots.size());
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected[i] = reference_price(spots[i], strikes[i], terms[i]);
  const double worst = max(abs(asarray(sample(prices)) - asarray(expected))).item<double>();

  // A price is the difference of two terms of up to 150, where floats are 1.5e-5 apart.
  constexpr double tolerance = 2e-4;
  out.check(worst <= tolerance,
            fmt::format("{} sampled prices are within {:.1e} of double precision (limit {:.0e})",
                        expected.size(), worst, tolerance));
}

void price_by_monte_carlo(report& out) {
  constexpr double spot = 100;
  constexpr double years = 1;
  // A right answer falls outside four standard errors for one seed in 16,000.
  constexpr double allowed_errors = 4;
  const std::int64_t paths = default_device().is_gpu() ? 1 << 28 : 1 << 24;
  out.heading(fmt::format("Monte Carlo: {} paths an option, float32; spot {}, one year", paths, spot));

  // The draws are never stored: the same ones are made again inside each reduction.
  const auto payoffs = [&](double strike) {
    random::generator rng(seed, {.substream = static_cast<std::uint64_t>(strike)});
    return pricing::call_payoff(rng.normal({paths}, float32), spot, strike, years, rate, volatility);
  };
  out.time(paths, "paths", [&] { eval(mean(payoffs(spot))); });

  const double discount = std::exp(-rate * years);
  for (const double strike : {80.0, 100.0, 120.0}) {
    const double estimate = discount * mean(payoffs(strike)).item<double>();
    const double variance = var(payoffs(strike), {.correction = 1}).item<double>();
    const double standard_error = discount * std::sqrt(variance / static_cast<double>(paths));
    const double formula =
        pricing::black_scholes_call(asarray(spot), asarray(strike), asarray(years), rate, volatility)
            .item<double>();
    const double errors = std::abs(estimate - formula) / standard_error;
    out.check(
        std::isfinite(standard_error) && errors <= allowed_errors,
        fmt::format("strike {:>3}: {:7.4f} +- {:.4f}, formula {:7.4f} ({:.1f} standard errors, limit {})",
                    strike, estimate, standard_error, formula, errors, allowed_errors));
  }
}

}  // namespace

void price_options(report& out) {
  price_by_formula(out);
  price_by_monte_carlo(out);
}

}  // namespace ingot::cli
