#pragma once

#include "linalg/matrices.hpp"

// What the tests of the factorisations share.
namespace ingot_test {

/// From 0 to 70. On the CPU the four types share out every order. A GPU compiles kernels for each order of
/// small triangle, so it takes a few.
inline std::vector<std::int64_t> orders_for(ig::dtype type) {
  const auto share = static_cast<std::int64_t>(type) % 4;
  if (ig::default_device().is_gpu()) return {share, 64 + share};
  std::vector<std::int64_t> orders;
  for (std::int64_t n = share; n <= 70; n += 4) orders.push_back(n);
  return orders;
}

/// Four tests, so that they shard, of a function of the type.
#define FOR_SOLVER_TYPES(Suite, Name, function)               \
  TEST_P(Suite, Name##Float32) { function(ig::float32); }     \
  TEST_P(Suite, Name##Float64) { function(ig::float64); }     \
  TEST_P(Suite, Name##Complex64) { function(ig::complex64); } \
  TEST_P(Suite, Name##Complex128) { function(ig::complex128); }

/// Right sides of the size of each matrix, so that the solutions are in range.
inline ig::array sides_for(const ig::array& a, std::int64_t columns) {
  return placed(ig::matmul(exact(a), gaussian(a.dtype(), {a.shape(-1), columns}, 7)), a.dtype());
}

/// a, with NaN in the triangle that must not be read.
inline ig::array one_triangle(const ig::array& a, bool upper) {
  const ig::array kept = ig::tril(ig::ones({a.shape(-1), a.shape(-1)}, ig::boolean, ig::cpu));
  return placed(ig::where(upper ? ig::matrix_transpose(kept) : kept, exact(a), quiet_nan), a.dtype());
}

/// Plain, transposed and adjoint solves pass LAPACK's test, for each matrix that has no zero pivot.
inline void expect_solves(const ig::linalg::factorization& factors, const ig::array& a, std::int64_t columns,
                          const std::vector<std::string>& names = {}) {
  const ig::array turned = ig::matrix_transpose(a.to(ig::cpu));
  const ig::array forms[] = {a.to(ig::cpu), turned, ig::conj(turned)};
  for (int form = 0; form < 3; ++form) {
    const ig::array b = sides_for(forms[form], columns);
    ig::array codes;
    const ig::array x = factors.solve(b, {.transposed = form == 1, .adjoint = form == 2, .status = &codes});
    EXPECT_TRUE(acceptable(ig::where(codes.to(ig::cpu) == 0, residual_ratio(forms[form], x, b), 0), names))
        << "form " << form;
    // Only the gallery's worst condition and graded matrices may round to singular ones.
    EXPECT_LE(ig::count_nonzero(codes.to(ig::cpu)).item<int>(), names.empty() ? 0 : 2);
  }
}

}  // namespace ingot_test
