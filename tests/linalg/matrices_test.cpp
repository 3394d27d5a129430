#include "linalg/matrices.hpp"

namespace ingot_test {
namespace {

TEST(HardMatrices, HaveTheStatedStructure) {
  for (const ig::dtype type : solver_types) {
    for (const std::int64_t n : {0, 1, 40}) {
      EXPECT_TRUE(acceptable(orthogonality_ratio(unitary(type, n, 1))));
      const gallery hard = hard_matrices(type, n, n, structure::hermitian, true);
      EXPECT_TRUE(acceptable(rebuild_ratio(hard.matrices, adjoint(hard.matrices)), hard.names));
      EXPECT_TRUE(ig::all(ig::isfinite(hard.matrices.astype(type))).item<bool>());
      EXPECT_TRUE(acceptable(
          orthogonality_ratio(hard_matrices(type, n + 9, n, structure::general, false).matrices(0))));
    }
  }
}

TEST(HardMatrices, TheRatiosCatchWrongAnswers) {
  const ig::array a = unitary(ig::float64, 8, 1);
  EXPECT_FALSE(acceptable(rebuild_ratio(a, a + 1e-12)));
  EXPECT_FALSE(acceptable(orthogonality_ratio(a + quiet_nan)));
  EXPECT_TRUE(acceptable(residual_ratio(a, adjoint(a), ig::eye(8, ig::float64, ig::cpu))));
  EXPECT_FALSE(acceptable(residual_ratio(a, a, ig::eye(8, ig::float64, ig::cpu))));
}

}  // namespace
}  // namespace ingot_test
