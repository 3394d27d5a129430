#include <fmt/format.h>

#include <array>

#include "ingot/ingot.hpp"
#include "steps.hpp"

namespace ingot::cli {
namespace {

/// The speed through the faces of the cells, along each axis.
using flow = std::array<array, 3>;

array divergence(const flow& u) {
  return diff(u[0], {.axis = 0}) + diff(u[1], {.axis = 1}) + diff(u[2], {.axis = 2});
}

/// The walls are open: outside them the pressure is zero.
array gradient(const array& pressure, int axis) {
  dims layer = pressure.shape();
  layer[axis] = 1;
  return diff(concat({zeros(layer), pressure, zeros(layer)}, axis), {.axis = axis});
}

}  // namespace

void project_flow(report& out) {
  const std::int64_t n = default_device().is_gpu() ? 128 : 40;
  out.heading(fmt::format("The pressure that makes a flow incompressible: {}^3 cells, float64", n));
  random::generator draws(17);
  flow u{eval(draws.normal({n + 1, n, n})), eval(draws.normal({n, n + 1, n})),
         eval(draws.normal({n, n, n + 1}))};
  const array sources = eval(divergence(u));
  const sparse::matrix laplacian = sparse::poisson({n, n, n});

  sparse::solution found;
  out.time(n * n * n, "cells", [&] { found = sparse::solve(laplacian, -reshape(sources, {-1})); });

  for (int axis = 0; axis < 3; ++axis) u[axis] -= gradient(reshape(found.x, {n, n, n}), axis);
  const auto before = max(abs(sources)).item<double>();
  const auto after = max(abs(divergence(u))).item<double>();
  const double limit = 1e-12 * before;
  out.check(found.report.method == sparse::method::amg,
            fmt::format("solve chose {}, and took {} iterations", to_string(found.report.method),
                        found.report.iterations));
  out.check(after <= limit,
            fmt::format("the divergence fell from {:.1f} to {:.1e} (limit {:.0e})", before, after, limit));
}

}  // namespace ingot::cli
