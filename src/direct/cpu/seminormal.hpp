#pragma once

#include "direct/cpu/householder_qr.hpp"

// Solving with a tall matrix m and the r of its QR, without q.
namespace ingot::detail::direct {

/// y + factor m x.
template <class T>
std::vector<T> add_product(std::vector<T> y, double factor, const cholmod_sparse& m,
                           const std::vector<T>& x) {
  for (std::size_t j = 0; j < m.ncol; ++j)
    for_column<T>(m, j, [&, weight = factor * x[j]](suite_index i, T value) { y[i] += value * weight; });
  return y;
}

/// y + factor m^H x.
template <class T>
std::vector<T> add_adjoint_product(std::vector<T> y, double factor, const cholmod_sparse& m,
                                   const std::vector<T>& x) {
  for (std::size_t j = 0; j < m.ncol; ++j)
    for_column<T>(m, j, [&](suite_index i, T value) { y[j] += factor * conjugate(value) * x[i]; });
  return y;
}

/// The x that minimises |b - m x|, by the seminormal equations and corrections.
template <class T, class Factor>
std::vector<T> seminormal_least_squares(const cholmod_sparse& m, const Factor& r, int passes,
                                        const std::vector<T>& b) {
  std::vector<T> x(m.ncol);
  for (int pass = 0; pass < passes; ++pass) {
    const auto change =
        r.solve_normal(add_adjoint_product(std::vector<T>(m.ncol), 1, m, add_product(b, -1, m, x)));
    for (std::size_t j = 0; j < m.ncol; ++j) x[j] += change[j];
  }
  return x;
}

/// The least x with m^H x = b, in the same way.
template <class T, class Factor>
std::vector<T> seminormal_least_norm(const cholmod_sparse& m, const Factor& r, int passes,
                                     const std::vector<T>& b) {
  std::vector<T> x(m.nrow);
  for (int pass = 0; pass < passes; ++pass)
    x = add_product(x, 1, m, r.solve_normal(add_adjoint_product(b, -1, m, x)));
  return x;
}

}  // namespace ingot::detail::direct
