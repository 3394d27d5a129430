#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>

#include "bench/native/pricing.hpp"

// Eigen at its best: blocks of fixed size keep its temporaries in the cache.
namespace bench {
namespace {

using values = Eigen::Array<float, native::block, 1>;
using halves = Eigen::Array<float, native::block / 2, 1>;

void price_block(const float* spots, const float* strikes, const float* terms, float* prices) {
  constexpr auto rate = static_cast<float>(market::rate);
  constexpr auto volatility = static_cast<float>(market::volatility);
  const auto cdf = [](const auto& x) { return 0.5F + 0.5F * (x * (1 / std::numbers::sqrt2_v<float>)).erf(); };
  const Eigen::Map<const values> spot(spots), strike(strikes), years(terms);
  const values spread = volatility * years.sqrt();
  const values d1 = ((spot / strike).log() + (rate + volatility * volatility / 2) * years) / spread;
  values::Map(prices) = spot * cdf(d1) - strike * (-rate * years).exp() * cdf(d1 - spread);
}

/// Uniform in (0, 1].
halves uniform(std::mt19937& engine) {
  halves drawn;
  for (float& value : drawn) value = static_cast<float>(static_cast<int>(engine() >> 8) + 1) * 0x1p-24F;
  return drawn;
}

// Eigen's arrays have no normal generator, so this is the Box-Muller transform in its vector functions.
float sum_block(std::mt19937& engine) {
  const auto payoff = [](const auto& z) { return (100 * (0.01F + 0.2F * z).exp() - 100).max(0.0F).sum(); };
  const halves radius = (-2 * uniform(engine).log()).sqrt();
  const halves angle = 2 * std::numbers::pi_v<float> * uniform(engine);
  return payoff(radius * angle.cos()) + payoff(radius * angle.sin());
}

const cases eigen{
    {"C1.formula", [] { return native::formula(price_block); }},
    {"C1.paths", [] { return native::monte_carlo(sum_block); }},
};

}  // namespace

std::map<std::string, std::string> about() {
  const std::string version = std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION);
  return {{"version", version}, {"compiler", __VERSION__}, {"march", INGOT_BENCH_MARCH}};
}

}  // namespace bench
