#pragma once

#include "linalg/matrices.hpp"

// What the tests of the factorisations share.
namespace ingot_test {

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
    // Only a matrix of the worst condition may round to a singular one.
    EXPECT_LE(ig::count_nonzero(codes.to(ig::cpu)).item<int>(), names.empty() ? 0 : 1);
  }
}

}  // namespace ingot_test
