#pragma once

#include "support/test.hpp"

// Tests of fit. Each fails a right sampler about once in a million seeds, and the seeds are fixed.
namespace ingot_test {

inline double normal_cdf(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }

/// Kolmogorov and Smirnov's test against a continuous distribution. `slack` allows for rounded values.
testing::AssertionResult follows(const ig::array& draws, const std::function<double(double)>& cdf,
                                 double slack = 0);

/// Pearson's test of whole numbers against the chances of first, first + 1, ...
testing::AssertionResult occur_with(const ig::array& draws, const std::vector<double>& chances,
                                    std::int64_t first = 0);

/// The chances of n outcomes that are alike.
inline std::vector<double> even_chances(std::size_t n) { return std::vector(n, 1 / static_cast<double>(n)); }

/// The Poisson chances of first, first + 1, ..., last.
std::vector<double> poisson_chances(double mean, std::int64_t first, std::int64_t last);

}  // namespace ingot_test
