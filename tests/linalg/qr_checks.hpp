#pragma once

#include "linalg/matrices.hpp"

namespace ingot_test {

/// LAPACK's two ratios, and the form of R.
inline void expect_qr_of(const ig::array& a, const ig::linalg::qr_result& factors,
                         const std::vector<std::string>& names = {}) {
  SCOPED_TRACE(testing::Message() << a.dtype() << " " << a.shape());
  ASSERT_EQ(factors.q.dtype(), a.dtype());
  ASSERT_EQ(factors.r.dtype(), a.dtype());
  EXPECT_TRUE(factors.q.is_contiguous() && factors.r.is_contiguous());
  const ig::array r = exact(factors.r);
  EXPECT_TRUE(acceptable(rebuild_ratio(a, ig::matmul(exact(factors.q), r)), names));
  EXPECT_TRUE(acceptable(orthogonality_ratio(factors.q), names));
  EXPECT_TRUE(ig::all(ig::tril(r, -1) == 0).item<bool>());
  EXPECT_TRUE(ig::all(ig::real(ig::diagonal(r)) >= 0 && ig::imag(ig::diagonal(r)) == 0).item<bool>());
}

inline ig::array random_matrices(ig::dtype type, const ig::dims& shape, std::uint64_t seed = 1) {
  return placed(gaussian(type, shape, seed), type);
}

/// The greatest difference is within so many epsilons of x's type, times the greatest expected modulus.
inline testing::AssertionResult close_to(const ig::array& x, const ig::array& expected, double epsilons) {
  if (x.shape() != expected.shape())
    return testing::AssertionFailure() << "shape " << x.shape() << ", not " << expected.shape();
  if (x.size() == 0) return testing::AssertionSuccess();
  const auto error = ig::max(ig::abs(exact(x) - exact(expected))).item<double>();
  const double unit = epsilon_of(x.dtype()) * ig::max(ig::abs(exact(expected))).item<double>();
  if (error <= epsilons * unit) return testing::AssertionSuccess();
  return testing::AssertionFailure() << x.dtype() << " " << x.shape() << " is off by " << error / unit
                                     << " epsilons";
}

}  // namespace ingot_test
