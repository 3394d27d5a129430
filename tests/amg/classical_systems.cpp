#include "amg/classical_systems.hpp"

#include <algorithm>
#include <random>

#include "ingot/ingot.hpp"

namespace ingot_test::classical {
namespace {

namespace ig = ingot;
namespace sp = ingot::sparse;

/// weight(x, y, dx, dy) is the pull of the neighbour one step away.
template <class Weight>
rows five_points(int side, Weight weight) {
  rows a(static_cast<std::size_t>(side) * side);
  for (int i = 0; i < side * side; ++i) {
    const int x = i % side;
    const int y = i / side;
    for (const auto& [dx, dy] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
      const double pull = weight(x, y, dx, dy);
      a[i][i] += pull;
      if (std::min(x + dx, y + dy) >= 0 && std::max(x + dx, y + dy) < side) a[i][i + dx + dy * side] = -pull;
    }
  }
  return a;
}

}  // namespace

rows rows_of(const ig::detail::sparse::csr& a) {
  const auto offsets = a.offsets().to_vector<int>();
  const auto columns = a.columns().to_vector<int>();
  const auto values = a.values.to_vector<double>();
  rows result(a.rows());
  for (int i = 0; i < a.rows(); ++i) {
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) result[i][columns[k]] = values[k];
  }
  return result;
}

sp::matrix matrix_of(const rows& a, ig::dtype type, int cols) {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (const auto& row : a) {
    for (const auto& [column, value] : row) {
      columns.push_back(column);
      values.push_back(value);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  return sp::from_csr({std::ssize(a), cols < 0 ? std::ssize(a) : cols}, ig::asarray(offsets),
                      ig::asarray(columns), ig::asarray(values).astype(type));
}

ig::detail::sparse::csr csr_of(const rows& a, ig::dtype type, int cols) {
  return ig::detail::sparse::csr_of(matrix_of(a, type, cols));
}

rows poisson(int side) {
  return five_points(side, [](int, int, int, int) { return 1.0; });
}

rows anisotropic(int side) {
  return five_points(side, [](int, int, int dx, int) { return dx != 0 ? 1 : 0.001; });
}

rows jumps(int side) {
  const auto cell = [](int x, int y) { return (x / 8 + y / 8) % 2 == 0 ? 1 : 1e4; };
  return five_points(
      side, [&](int x, int y, int dx, int dy) { return 2 / (1 / cell(x, y) + 1 / cell(x + dx, y + dy)); });
}

rows convection(int side) {
  return five_points(side, [](int, int, int dx, int dy) { return dx < 0 ? 21.0 : dy < 0 ? 11 : 1; });
}

rows random_graph(int points, bool symmetric, double wrong_share) {
  std::mt19937 engine(points);
  const auto uniform = [&] { return static_cast<double>(engine()) * 0x1p-32; };
  rows a(points);
  const auto join = [&](int i, int j, double pull) {
    a[i][j] -= pull;
    a[i][i] += pull;
  };
  for (int i = 0; i < points; ++i) {
    for (int k = 0; k < 4; ++k) {
      const int j = (i + 1 + static_cast<int>(engine() % 12) + (k % 2 == 0 ? 0 : points - 13)) % points;
      const double pull = k > 1 && uniform() < 2 * wrong_share ? -0.1 * uniform() : 0.1 + uniform();
      join(i, j, pull);
      if (symmetric) join(j, i, pull);
    }
  }
  return a;
}

std::vector<std::vector<int>> strong_columns(const rows& a) {
  std::vector<std::vector<int>> strong(a.size());
  for (int i = 0; i < std::ssize(a); ++i) {
    double least = 0;
    double others = 0;
    for (const auto& [j, value] : a[i]) {
      least = std::min(least, value);
      others += j == i ? 0 : std::abs(value);
    }
    if (a[i].at(i) > 8 * others) continue;
    for (const auto& [j, value] : a[i]) {
      if (value < 0 && value <= 0.25 * least) strong[i].push_back(j);
    }
  }
  return strong;
}

int iterations(const sp::matrix& a, const sp::amg_options& options) {
  const auto solver = sp::symmetry(a).hermitian ? sp::cg : sp::gmres;
  const ig::array b = (1 + ig::cos(ig::arange(a.rows(), ig::float64))).astype(a.dtype());
  return solver(a, b, {.preconditioner = sp::amg(a, options), .max_iterations = 200}).report.iterations;
}

}  // namespace ingot_test::classical
