#pragma once

#include <algorithm>
#include <ingot/ingot.hpp>

namespace example {

namespace ig = ingot;

/// Incompressible flow in a unit square whose lid slides at unit speed, by Chorin's projection on a staggered
/// grid. Rows run up in y. u lies on the cells' upright faces, with a mirror row beyond the floor and the
/// lid; v lies on their level faces, with a mirror column beyond each side.
class cavity {
 public:
  cavity(int cells, double reynolds)
      : u(ig::zeros({cells + 2, cells + 1})),
        v(ig::zeros({cells + 1, cells + 2})),
        dt(0.8 * std::min(reynolds / (4.0 * cells * cells), 2 / reynolds)),
        diffusion_(dt * cells * cells / reynolds),
        advection_(dt * cells / 4),
        free_u_(ig::zeros_like(u)),
        free_v_(ig::zeros_like(v)),
        pressure_(ig::zeros({cells, cells})),
        solver_({cells, cells}, {.walls = {ig::sparse::wall::neumann}}) {
    mirror_at_walls();
  }

  /// Advances by dt, and returns how many multigrid cycles that took.
  int step() {
    const ig::slice inner(1, -1);
    free_u_(inner, inner) = advanced(u, v);
    ig::transpose(free_v_)(inner, inner) = advanced(ig::transpose(v), ig::transpose(u));
    const auto [pressure, report] =
        solver_.solve(-outflow(free_u_, free_v_), {.x0 = pressure_, .rtol = 1e-6});
    pressure_ = pressure;
    u(inner, inner) = free_u_(inner, inner) - ig::diff(pressure_, {.axis = 1});
    v(inner, inner) = free_v_(inner, inner) - ig::diff(pressure_, {.axis = 0});
    mirror_at_walls();
    return report.iterations;
  }

  /// What leaves each cell: the divergence times the spacing.
  static ig::array outflow(const ig::array& u, const ig::array& v) {
    const ig::slice inner(1, -1);
    return ig::diff(u(inner), {.axis = 1}) + ig::diff(v(ig::slice(), inner), {.axis = 0});
  }

  ig::array u;
  ig::array v;
  const double dt;

 private:
  /// The velocity along the rows, a step later if there were no pressure. It is one kernel.
  ig::array advanced(const ig::array& along, const ig::array& across) const {
    using ig::slice, ig::none;
    const slice before(0, -2), inner(1, -1), after(2, none);
    const ig::array here = along(inner, inner), east = along(inner, after), west = along(inner, before);
    const ig::array north = along(after, inner), south = along(before, inner);
    const auto crossing = [&](slice rows) { return across(rows, slice(1, -2)) + across(rows, slice(2, -1)); };
    const ig::array carried = ig::square(east + here) - ig::square(west + here) +
                              (north + here) * crossing(slice(1, none)) -
                              (south + here) * crossing(slice(0, -1));
    return here + diffusion_ * (east + west + north + south - 4 * here) - advection_ * carried;
  }

  void mirror_at_walls() {
    u(0) = -u(1);
    u(-1) = 2 - u(-2);
    v(ig::slice(), 0) = -v(ig::slice(), 1);
    v(ig::slice(), -1) = -v(ig::slice(), -2);
  }

  double diffusion_;
  double advection_;
  ig::array free_u_;
  ig::array free_v_;
  /// Times dt, over the spacing.
  ig::array pressure_;
  ig::sparse::poisson_solver solver_;
};

}  // namespace example
