#include "statistics.hpp"

namespace ingot_test {

testing::AssertionResult follows(const ig::array& draws, const std::function<double(double)>& cdf,
                                 double slack) {
  std::vector<double> x = draws.to_vector<double>();
  std::sort(x.data(), x.data() + x.size());
  const auto n = static_cast<double>(x.size());
  const double limit = 2.7 / std::sqrt(n) + slack;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double distance = std::abs(cdf(x[i]) - (static_cast<double>(i) + 0.5) / n);
    if (!(distance < limit)) return testing::AssertionFailure() << "off by " << distance << " at " << x[i];
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult occur_with(const ig::array& draws, const std::vector<double>& chances,
                                    std::int64_t first) {
  std::vector<double> seen(chances.size());
  for (const std::int64_t value : draws.to_vector<std::int64_t>()) {
    if (value < first || value - first >= std::ssize(chances) || chances[value - first] == 0) {
      return testing::AssertionFailure() << value << " should never come";
    }
    ++seen[value - first];
  }
  // Neighbours are pooled until a bin expects enough.
  constexpr double enough = 20;
  const auto n = static_cast<double>(draws.size());
  double statistic = 0;
  double bins = 0;
  double excess = 0;
  double expected = 0;
  double still_expected = n;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    expected += n * chances[i];
    excess += seen[i] - n * chances[i];
    still_expected -= n * chances[i];
    if (i + 1 < chances.size() && (expected < enough || still_expected < enough)) continue;
    statistic += excess * excess / expected;
    ++bins;
    excess = expected = 0;
  }
  if (bins < 2) return testing::AssertionFailure() << "too few draws to test";
  // Wilson and Hilferty's normal approximation.
  const double variance = 2 / (9 * (bins - 1));
  const double score = (std::cbrt(statistic / (bins - 1)) - 1 + variance) / std::sqrt(variance);
  if (score < 4.75) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "chi-square is " << statistic << " over " << bins << " bins";
}

std::vector<double> poisson_chances(double mean, std::int64_t first, std::int64_t last) {
  std::vector<double> chances;
  for (std::int64_t k = first; k <= last; ++k) {
    const auto count = static_cast<long double>(k);
    chances.push_back(static_cast<double>(std::exp(count * logl(mean) - mean - std::lgamma(count + 1))));
  }
  return chances;
}

}  // namespace ingot_test
