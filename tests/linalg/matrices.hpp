#pragma once

#include <string>

#include "support/test.hpp"

// Hard matrices, and LAPACK's measures of a result. Both are worked out on the CPU in double precision with
// products and element-wise operations alone, so they owe nothing to a solver and compile no GPU kernel.
namespace ingot_test {

inline const std::vector solver_types = {ig::float32, ig::float64, ig::complex64, ig::complex128};

/// LAPACK's tests pass a ratio below this.
inline constexpr double ratio_limit = 30;

inline double epsilon_of(ig::dtype type) { return static_cast<double>(limits_of(type).epsilon); }

/// x on the CPU, as float64 or complex128.
ig::array exact(const ig::array& x);
/// x rounded to the type, stored on the default device.
ig::array placed(const ig::array& x, ig::dtype type);
inline ig::array adjoint(const ig::array& x) { return ig::conj(ig::matrix_transpose(x)); }

/// Normal draws, complex if the type is, as exact() gives them.
ig::array gaussian(ig::dtype type, const ig::dims& shape, std::uint64_t seed);
/// A dense orthogonal or unitary matrix.
ig::array unitary(ig::dtype type, std::int64_t n, std::uint64_t seed);
/// From 1 down to 1 / condition, in equal ratios.
ig::array geometric(std::int64_t count, double condition);
ig::array with_singular_values(ig::dtype type, std::int64_t m, std::int64_t n, const ig::array& values,
                               std::uint64_t seed);
ig::array with_eigenvalues(ig::dtype type, const ig::array& values, std::uint64_t seed);
/// Partial pivoting doubles its last column at every step.
ig::array wilkinson_growth(std::int64_t n);

enum class structure : std::uint8_t { general, hermitian, positive_definite };

/// Matrices of one shape along a first axis, as exact() gives them, and a name for each.
struct gallery {
  ig::array matrices;
  std::vector<std::string> names;
};

/// Conditions from 1 to 1 / epsilon, graded, clustered and repeated values, and scales near overflow and
/// underflow; if asked, singular ones too. Definite ones stop at the condition that rounding keeps definite.
gallery hard_matrices(ig::dtype type, std::int64_t m, std::int64_t n, structure kind, bool with_singular);

/// The 1-norm of each matrix.
ig::array norm1(const ig::array& x);

// Each gives a ratio for every matrix of the batch. The type of the first argument sets epsilon.

/// |a - rebuilt| / (n |a| epsilon).
ig::array rebuild_ratio(const ig::array& a, const ig::array& rebuilt);
/// |I - q* q| / (n epsilon).
ig::array orthogonality_ratio(const ig::array& q);
/// The largest |b - a x| / (|a| |x| epsilon) over the columns of b.
ig::array residual_ratio(const ig::array& a, const ig::array& x, const ig::array& b);

/// Every ratio is under the limit, and none is NaN. A failure names the worst.
testing::AssertionResult acceptable(const ig::array& ratios, const std::vector<std::string>& names = {});

}  // namespace ingot_test
