#pragma once

#include <vector>

#include "support/test.hpp"

namespace ingot_test::krylov {

namespace sp = ig::sparse;

struct named_method {
  const char* name;
  sp::krylov_solution (*solve)(const sp::linear_operator&, const ig::array&, const sp::krylov_options&);
};

inline constexpr named_method hermitian_methods[] = {
    {"cg", sp::cg}, {"fcg", sp::fcg}, {"minres", sp::minres}};
inline constexpr named_method general_methods[] = {
    {"bicgstab", sp::bicgstab}, {"gmres", sp::gmres}, {"fgmres", sp::fgmres}, {"idr", sp::idr}};

/// All but Richardson's, which needs a good preconditioner.
inline std::vector<named_method> krylov_methods() {
  std::vector<named_method> all(std::begin(hermitian_methods), std::end(hermitian_methods));
  all.insert(all.end(), std::begin(general_methods), std::end(general_methods));
  return all;
}

/// Numbers from -1 to 1 in each part, made on the host.
inline ig::array noise(const ig::dims& shape, ig::dtype type = ig::float64, unsigned seed = 1) {
  std::mt19937 bits(seed);
  const auto draw = [&] { return static_cast<double>(bits()) / 0x1p31 - 1; };
  std::vector<std::complex<double>> values(ig::empty(shape, type, ig::cpu).size());
  for (auto& value : values) value = {draw(), draw()};
  const ig::array parts = ig::reshape(ig::asarray(values, {}, ig::cpu), shape);
  return (ig::is_complex(type) ? parts : ig::real(parts)).astype(type).to(ig::default_device());
}

/// The five-point stencil, with this added to the entries right of the diagonal and taken from those left of
/// it. It stays Hermitian if that is imaginary.
inline sp::matrix drifting_grid(std::int64_t side, std::complex<double> drift, ig::dtype type = ig::float64) {
  const auto grid = sp::poisson({side, side}, ig::complex128, ig::cpu);
  const auto a = grid + (sp::tril(grid, -1) - sp::triu(grid, 1)) * drift;
  return (ig::is_complex(type) ? a : a.with_values(ig::real(a.values())))
      .astype(type)
      .to(ig::default_device());
}

/// The Laplacian of a grid with no flow through its sides, which maps constants to zero.
inline sp::matrix closed_grid(const ig::dims& grid) {
  const auto a = sp::poisson(grid);
  return a - sp::diags(sp::row_sums(a));
}

/// |x - y| / |y|, on the host.
inline double distance(const ig::array& x, const ig::array& y) {
  const auto wide = [](const ig::array& values) { return values.to(ig::cpu).astype(ig::complex128); };
  return (ig::linalg::vector_norm(wide(x) - wide(y)) / ig::linalg::vector_norm(wide(y))).item<double>();
}

/// |b - a x| / |b|, on the host in double precision.
inline double true_residual(const sp::matrix& a, const ig::array& x, const ig::array& b) {
  return distance(ig::matmul(a.to(ig::cpu), x.to(ig::cpu).astype(ig::complex128)), b);
}

}  // namespace ingot_test::krylov
