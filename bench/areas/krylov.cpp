#include "bench/harness/workload.hpp"

namespace bench {
namespace {

namespace sp = ig::sparse;

using solver = sp::krylov_solution (*)(const sp::linear_operator&, const ig::array&,
                                       const sp::krylov_options&);

/// The CPU's grids have half the side.
std::int64_t scaled(std::int64_t side) { return ig::default_device().is_gpu() ? side : side / 2; }

sp::matrix cube(std::int64_t side, ig::dtype type = ig::float64) {
  return sp::poisson({side, side, side}, type);
}

/// Upwind convection along the diagonal, at a cell Peclet number of 1/2.
sp::matrix windy_cube(std::int64_t side) {
  const sp::matrix a = cube(side);
  return a + (sp::tril(a, -1) + sp::identity(a.rows()) * 3) * 0.5;
}

figure time_solve(solver solve, const sp::matrix& a, const sp::krylov_options& options = {}) {
  const ig::array b = ig::eval(uniform({a.rows()}).astype(a.dtype()));
  const auto check = [&](const ig::array& x) {
    const ig::array known = b.to(ig::cpu);
    const ig::array r = known - ig::matmul(a.to(ig::cpu), x.to(ig::cpu));
    expect_near((ig::linalg::vector_norm(r) / ig::linalg::vector_norm(known)).item<double>(), 0,
                1.01 * options.rtol.value_or(1e-8));
  };
  return measure({.reads = {b, a.values()}, .call = [&] { return solve(a, b, options).x; }, .check = check});
}

const cases krylov{
    {"S3", [] { return time_solve(sp::cg, cube(scaled(200))); }},
    {"shapes.krylov.small", [] { return time_solve(sp::cg, cube(16)); }},
    {"shapes.krylov.float32",
     [] { return time_solve(sp::cg, cube(scaled(128), ig::float32), {.rtol = 1e-2}); }},
    {"shapes.krylov.complex128", [] { return time_solve(sp::cg, cube(scaled(128), ig::complex128)); }},
    {"shapes.krylov.jacobi",
     [] {
       const sp::matrix a = cube(scaled(128));
       return time_solve(sp::cg, a, {.preconditioner = sp::jacobi(a)});
     }},
    {"shapes.krylov.minres", [] { return time_solve(sp::minres, cube(scaled(128))); }},
    {"shapes.krylov.gmres", [] { return time_solve(sp::gmres, windy_cube(scaled(100))); }},
    {"shapes.krylov.bicgstab", [] { return time_solve(sp::bicgstab, windy_cube(scaled(100))); }},
    {"shapes.krylov.idr", [] { return time_solve(sp::idr, windy_cube(scaled(100))); }},
};

}  // namespace
}  // namespace bench
