#pragma once

#include <fmt/core.h>

#include "bench/harness/model_problems.hpp"

// The systems that Ingot's multigrid and hypre's solve, from a zero start.
namespace bench {

inline constexpr double multigrid_rtol = 1e-8;

enum class multigrid_kind : unsigned char {
  /// By CG.
  symmetric,
  /// By GMRES.
  unsymmetric,
  /// By CG, told of the three unknowns at a node and the rigid-body modes.
  with_modes,
};

struct multigrid_case {
  const char* name;
  model::problem (*make)(int side);
  int gpu_side;
  int cpu_side;
  multigrid_kind kind = multigrid_kind::symmetric;
};

inline constexpr multigrid_case multigrid_cases[] = {
    {"M1", model::poisson, 200, 200},
    {"M2", model::box, 128, 128},
    {"M3", model::anisotropic, 2048, 2048},
    {"M4", model::chequer, 160, 160},
    {"C6.M1", model::poisson, 100, 100},
    {"C6.M2", model::box, 64, 64},
    {"C6.M3", model::anisotropic, 724, 724},
    {"C6.M4", model::chequer, 80, 80},
    {"shapes.multigrid.renumbered", model::renumbered, 160, 80},
    {"shapes.multigrid.random", model::random_coefficients, 160, 80},
    {"shapes.multigrid.unstructured", model::unstructured, 128, 64},
    {"shapes.multigrid.rotated", model::rotated, 1448, 512},
    {"shapes.multigrid.convection", [](int side) { return model::convection(side); }, 160, 80,
     multigrid_kind::unsymmetric},
    {"shapes.multigrid.convection_2d", [](int side) { return model::convection(side, 2); }, 1448, 512,
     multigrid_kind::unsymmetric},
    {"shapes.multigrid.elasticity.plain", model::elasticity, 48, 24},
    {"shapes.multigrid.elasticity.modes", model::elasticity, 48, 24, multigrid_kind::with_modes},
    {"shapes.multigrid.poisson.32", model::poisson, 32, 32},
    {"shapes.multigrid.poisson.64", model::poisson, 64, 64},
    {"shapes.multigrid.poisson.128", model::poisson, 128, 128},
    {"shapes.multigrid.poisson.256", model::poisson, 256, 256},
};

/// Adds each case to the program. Define one at namespace scope.
struct all_multigrid_cases {
  explicit all_multigrid_cases(figure (*time)(const multigrid_case&)) {
    for (const multigrid_case& shape : multigrid_cases) cases{{shape.name, [=] { return time(shape); }}};
  }
};

struct multigrid_run {
  double setup_seconds = 0;
  double solve_seconds = 0;
  int iterations = 0;
  /// |b - a x| / |b|, worked out afresh.
  double residual = 0;
  std::string remark{};

  double seconds() const { return setup_seconds + solve_seconds; }
  /// The slack is for the rounding errors of the residual itself.
  bool converged() const { return residual <= 1.05 * multigrid_rtol; }
};

/// The median of seven runs, or of as many as start within a second. The caller has warmed up.
inline figure median_run(const std::function<multigrid_run()>& run) {
  std::vector<multigrid_run> runs;
  for (double spent = 0; runs.size() < 7 && spent < 1;) {
    const multigrid_run& last = runs.emplace_back(run());
    if (!last.converged()) expect_near(last.residual, 0, multigrid_rtol);
    spent += last.seconds();
  }
  std::ranges::sort(runs, {}, &multigrid_run::seconds);
  const multigrid_run& median = runs[(runs.size() - 1) / 2];
  return {.value = median.seconds(),
          .detail = fmt::format("{} iterations, {:.1f} + {:.1f} ms, {}", median.iterations,
                                1e3 * median.setup_seconds, 1e3 * median.solve_seconds, median.remark)};
}

}  // namespace bench
