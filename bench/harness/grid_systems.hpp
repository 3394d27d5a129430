#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "bench/harness/cases.hpp"

// The systems that Ingot and the libraries under it solve directly.
namespace bench {

enum class grid_kind : unsigned char { poisson, shifted, convection, least_squares };

struct grid_case {
  const char* name;
  grid_kind kind;
  int side;
  int axes;
  /// Whether the analysis is made once, and not timed.
  bool refactors = false;
  /// Calls in each timed sample.
  int batch = 1;
};

inline constexpr grid_case grid_cases[] = {
    {"C3.sparse.cholesky_3d", grid_kind::poisson, 36, 3},
    {"C3.sparse.cholesky_2d", grid_kind::poisson, 300, 2},
    {"C3.sparse.refactor", grid_kind::poisson, 36, 3, true},
    {"C3.sparse.lu", grid_kind::convection, 30, 3},
    {"C3.sparse.ldl", grid_kind::shifted, 30, 3},
    {"C3.sparse.qr", grid_kind::least_squares, 150, 2},
    {"shapes.direct.cholesky_25", grid_kind::poisson, 5, 2, false, 20},
    {"shapes.direct.lu_25", grid_kind::convection, 5, 2, false, 20},
    {"shapes.direct.lu_2500", grid_kind::convection, 50, 2},
};

/// A matrix in CSR form, and a right side.
struct grid_system {
  int rows = 0;
  int cols = 0;
  std::vector<int> offsets{0};
  std::vector<int> columns{};
  std::vector<double> values{};
  std::vector<double> b{};
};

/// The Laplacian; less the identity, which makes it indefinite; with upwind convection; or above the
/// identity.
inline grid_system make_system(const grid_case& shape) {
  const auto points = static_cast<int>(std::lround(std::pow(shape.side, shape.axes)));
  const double wind = shape.kind == grid_kind::convection ? 0.5 : 0;
  const double shift = shape.kind == grid_kind::shifted ? 1 : 0;
  grid_system a{shape.kind == grid_kind::least_squares ? 2 * points : points, points};
  const auto add = [&](int column, double value) {
    a.columns.push_back(column);
    a.values.push_back(value);
  };
  for (int i = 0; i < a.rows; ++i) {
    if (i < points) {
      for (int step = points / shape.side; step > 0; step /= shape.side) {
        if (i / step % shape.side > 0) add(i - step, -1 - wind);
      }
      add(i, (2 + wind) * shape.axes - shift);
      for (int step = 1; step < points; step *= shape.side) {
        if (i / step % shape.side < shape.side - 1) add(i + step, -1);
      }
    } else {
      add(i - points, 1);
    }
    a.offsets.push_back(static_cast<int>(a.columns.size()));
    a.b.push_back(std::fmod(i * 0.6180339887498949, 1));
  }
  return a;
}

/// Adds each case to the program. Define one at namespace scope.
struct all_grid_cases {
  explicit all_grid_cases(figure (*time)(const grid_case&)) {
    for (const grid_case& shape : grid_cases) cases{{shape.name, [=] { return time(shape); }}};
  }
};

inline figure time_batches(const grid_case& shape, const std::function<void()>& call) {
  const double seconds = median_seconds([&] {
    for (int i = 0; i < shape.batch; ++i) call();
  });
  return {seconds / shape.batch};
}

}  // namespace bench
