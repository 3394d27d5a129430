#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <numbers>
#include <numeric>
#include <random>
#include <thread>
#include <utility>

#include "bench/harness/grid_systems.hpp"

// The problems that multigrid is timed on. Each gives its rows one at a time, so that threads, or the ranks
// of an MPI job, each make their own: `assemble(model::poisson(200))`. Boundaries are Dirichlet.
namespace bench::model {

/// The columns and values of a row, each column once, in any order.
using row = std::vector<std::pair<int, double>>;

struct problem {
  int rows = 0;
  /// The most entries in a row.
  int widest = 0;
  std::function<void(int i, row& out)> fill{};
};

/// A number in [0, 1) that depends on its arguments alone (SplitMix64).
inline double noise(std::uint64_t index, std::uint64_t stream = 0) {
  std::uint64_t z = (index + 1 + (stream << 40)) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((z ^ z >> 31) >> 11) * 0x1p-53;
}

/// Rows `first` to `last` with sorted columns, and a right side uniform in [0, 1).
inline grid_system assemble(const problem& p, int first, int last) {
  grid_system a{last - first, p.rows};
  a.columns.reserve(static_cast<std::size_t>(a.rows) * p.widest);
  a.values.reserve(a.columns.capacity());
  row entries;
  for (int i = first; i < last; ++i) {
    entries.clear();
    p.fill(i, entries);
    if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
    for (const auto& [column, value] : entries) {
      a.columns.push_back(column);
      a.values.push_back(value);
    }
    a.offsets.push_back(static_cast<int>(a.columns.size()));
    a.b.push_back(noise(i));
  }
  return a;
}

/// Where part `k` of `parts` starts.
inline int first_row(int rows, int k, int parts) { return static_cast<int>(std::int64_t{rows} * k / parts); }

/// Every row, on all cores.
inline grid_system assemble(const problem& p) {
  const int count = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, 16);
  const auto in_parallel = [&](const std::function<void(int)>& work) {
    std::vector<std::jthread> threads(count);
    for (int k = 0; k < count; ++k) threads[k] = std::jthread(work, k);
  };
  const auto first = [&](int k) { return first_row(p.rows, k, count); };
  std::vector<grid_system> parts(count);
  in_parallel([&](int k) { parts[k] = assemble(p, first(k), first(k + 1)); });
  std::vector<int> starts{0};
  for (const grid_system& part : parts) starts.push_back(starts.back() + part.offsets.back());
  grid_system a{p.rows, p.rows};
  a.offsets.resize(p.rows + 1);
  a.columns.resize(starts.back());
  a.values.resize(starts.back());
  a.b.resize(p.rows);
  in_parallel([&](int k) {
    const grid_system part = std::move(parts[k]);
    for (int i = 1; i <= part.rows; ++i) a.offsets[first(k) + i] = starts[k] + part.offsets[i];
    std::ranges::copy(part.columns, a.columns.begin() + starts[k]);
    std::ranges::copy(part.values, a.values.begin() + starts[k]);
    std::ranges::copy(part.b, a.b.begin() + first(k));
  });
  return a;
}

using point = std::array<int, 3>;
inline point operator+(point p, point d) { return {p[0] + d[0], p[1] + d[1], p[2] + d[2]}; }

/// A square or a cube of points, numbered along axis 0 first.
struct lattice {
  int side;
  int axes = 3;

  int points() const { return side * side * (axes == 3 ? side : 1); }
  point at(int i) const { return {i % side, i / side % side, i / side / side}; }
  int index(point p) const { return (p[2] * side + p[1]) * side + p[0]; }
  bool holds(point p) const {
    return std::min({p[0], p[1], p[2]}) >= 0 && std::max({p[0], p[1], p[2]}) < side;
  }
};

enum class reach : unsigned char { star, box };

/// The steps to a point's neighbours and itself, in the order of their numbers.
inline std::vector<point> steps(int axes, reach kind) {
  std::vector<point> all;
  for (int k = 0; k < 27; ++k) {
    const point d = lattice{3}.at(k) + point{-1, -1, -1};
    const bool near = kind == reach::box || d[0] * d[0] + d[1] * d[1] + d[2] * d[2] <= 1;
    if (near && (axes == 3 || d[2] == 0)) all.push_back(d);
  }
  return all;
}

/// (A u)(p) = sum over steps d of weight(p, d) (u(p) - u(p + d)), with u = 0 outside.
template <class Weight>
problem stencil(lattice grid, reach kind, Weight weight) {
  const std::vector<point> all = steps(grid.axes, kind);
  return {grid.points(), static_cast<int>(all.size()), [=](int i, row& out) {
            const point p = grid.at(i);
            std::size_t centre = 0;
            double diagonal = 0;
            for (const point& d : all) {
              const bool own = d == point{};
              const double w = own ? 0 : weight(p, d);
              if (own) centre = out.size();
              if (grid.holds(p + d)) out.emplace_back(grid.index(p + d), -w);
              diagonal += w;
            }
            out[centre].second = diagonal;
          }};
}

/// 7 points, side^3 (M1 at 200).
inline problem poisson(int side) {
  return stencil({side}, reach::star, [](point, point) { return 1.0; });
}

/// 27 points, 26 and -1, side^3 (M2 at 128).
inline problem box(int side) {
  return stencil({side}, reach::box, [](point, point) { return 1.0; });
}

/// 5 points, anisotropy 1 : 0.001, side^2 (M3 at 2048).
inline problem anisotropic(int side) {
  return stencil({side, 2}, reach::star, [](point, point d) { return d[0] != 0 ? 1 : 0.001; });
}

/// 7 points, side^3, with harmonic means of the cells' coefficients.
template <class Coefficient>
problem diffusion(int side, Coefficient of) {
  const lattice grid{side};
  return stencil(grid, reach::star, [=](point p, point d) {
    const double own = of(p);
    const double other = grid.holds(p + d) ? of(p + d) : own;
    return 2 * own * other / (own + other);
  });
}

/// Coefficients 1 and 1e4 in a chequer of cubes of 20^3 cells (M4 at 160).
inline problem chequer(int side) {
  return diffusion(side, [](point p) { return (p[0] / 20 + p[1] / 20 + p[2] / 20) % 2 == 0 ? 1 : 1e4; });
}

/// Each cell's coefficient is log-uniform from 1 to 1e4.
inline problem random_coefficients(int side) {
  return diffusion(side, [=](point p) { return std::exp(std::log(1e4) * noise(lattice{side}.index(p), 1)); });
}

/// Poisson's problem with its unknowns in random order.
inline problem renumbered(int side) {
  const problem plain = poisson(side);
  const auto old_of = std::make_shared<std::vector<int>>(plain.rows);
  const auto new_of = std::make_shared<std::vector<int>>(plain.rows);
  std::iota(old_of->begin(), old_of->end(), 0);
  std::ranges::shuffle(*old_of, std::mt19937(side));
  for (int i = 0; i < plain.rows; ++i) (*new_of)[(*old_of)[i]] = i;
  return {plain.rows, plain.widest, [=](int i, row& out) {
            plain.fill((*old_of)[i], out);
            for (auto& entry : out) entry.first = (*new_of)[entry.first];
          }};
}

/// Anisotropy 1 : 0.001 at 30 degrees to the grid, bilinear elements, side^2.
inline problem rotated(int side) {
  constexpr double weak = 0.001;
  constexpr double xx = 0.75 + 0.25 * weak;
  constexpr double yy = 0.25 + 0.75 * weak;
  constexpr double xy = (1 - weak) * std::numbers::sqrt3 / 4;
  return stencil({side, 2}, reach::box, [](point, point d) {
    const auto stiffness = [](int step) { return step == 0 ? 2 : -1; };
    const auto mass = [](int step) { return (step == 0 ? 4 : 1) / 6.0; };
    return xy * d[0] * d[1] / 2 - xx * stiffness(d[0]) * mass(d[1]) - yy * mass(d[0]) * stiffness(d[1]);
  });
}

/// Upwind convection and diffusion in the wind (y (1 - x^2), -x (1 - y^2)), which circles in [-1, 1]^2, at a
/// cell Peclet number of up to 10; side^axes. Not symmetric.
inline problem convection(int side, int axes = 3) {
  return stencil({side, axes}, reach::star, [=](point p, point d) {
    const double x = 2.0 * (p[0] + 1) / (side + 1) - 1;
    const double y = 2.0 * (p[1] + 1) / (side + 1) - 1;
    return 1 + 10 * std::max(0.0, x * (1 - y * y) * d[1] - y * (1 - x * x) * d[0]);
  });
}

// Tetrahedra: the cubes of a lattice, each cut at random, with corners shaken and then spread out.
namespace mesh {

using vector = std::array<double, 3>;
inline double dot(vector u, vector v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }
inline vector minus(vector u, vector v) { return {u[0] - v[0], u[1] - v[1], u[2] - v[2]}; }
inline vector cross(vector u, vector v) {
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

struct node {
  vector place;
  double rank;
};

/// The map x -> |x| x makes the far corner's elements 11 times as wide as the near one's.
inline node node_at(int side, point p) {
  const int id = lattice{side + 2}.index(p + point{1, 1, 1});
  vector x{};
  for (int k = 0; k < 3; ++k) x[k] = 0.1 + (p[k] + 1 + 0.22 * (noise(id, 2 + k) - 0.5)) / (side + 1);
  const double length = std::sqrt(dot(x, x));
  return {{length * x[0], length * x[1], length * x[2]}, noise(id, 5)};
}

/// Adds the products of the gradient at `own` with the other three, times the volume, to `sums`.
inline void add_element(const std::array<node, 27>& near, std::array<int, 4> corners, int own,
                        std::array<double, 27>& sums) {
  const auto self = std::ranges::find(corners, own) - corners.begin();
  if (self == 4) return;
  const auto edge = [&](int from, int to) {
    return minus(near[corners[to]].place, near[corners[from]].place);
  };
  const std::array normals{cross(edge(1, 3), edge(1, 2)), cross(edge(0, 2), edge(0, 3)),
                           cross(edge(0, 3), edge(0, 1)), cross(edge(0, 1), edge(0, 2))};
  const double scale = 6 * std::abs(dot(normals[1], edge(0, 1)));
  for (int k = 0; k < 4; ++k) sums[corners[k]] += dot(normals[self], normals[k]) / scale;
}

}  // namespace mesh

/// Linear elements on graded tetrahedra, side^3 unknowns with 6 to 26 neighbours. A cube is cut into cones
/// from its corner of least rank, and a face along the diagonal through its own, so that neighbours agree.
inline problem unstructured(int side) {
  const std::vector<point> all = steps(3, reach::box);
  return {
      side * side * side, 27, [=](int i, row& out) {
        const lattice grid{side};
        const point p = grid.at(i);
        std::array<mesh::node, 27> near{};
        std::array<double, 27> sums{};
        for (int k = 0; k < 27; ++k) near[k] = mesh::node_at(side, p + all[k]);
        const auto offset = [](int bits) { return (bits & 1) + (bits >> 1 & 1) * 3 + (bits >> 2) * 9; };
        for (int cube = 0; cube < 8; ++cube) {
          const auto slot = [&](int corner) { return offset(cube) + offset(corner); };
          const auto by_rank = [&](int c, int d) { return near[slot(c)].rank < near[slot(d)].rank; };
          const int apex = std::min({0, 1, 2, 3, 4, 5, 6, 7}, by_rank);
          for (const auto& [w, u, v] : {point{1, 2, 4}, point{2, 4, 1}, point{4, 1, 2}}) {
            const int low = std::min({apex ^ w, apex ^ w ^ u, apex ^ w ^ v, apex ^ 7}, by_rank);
            for (const int turn : {u, v}) {
              mesh::add_element(near, {slot(apex), slot(low), slot(low ^ turn), slot(low ^ u ^ v)}, 13, sums);
            }
          }
        }
        for (int k = 0; k < 27; ++k) {
          if (sums[k] != 0 && grid.holds(p + all[k])) out.emplace_back(grid.index(p + all[k]), sums[k]);
        }
      }};
}

/// The integral along a line of `side` nodes, clamped before the first, of the hat functions at `node` and
/// `node + step`, each differentiated or not.
inline double hat_integral(int side, bool clamped, int node, int step, bool first_slope, bool second_slope) {
  double sum = 0;
  for (const int towards : {-1, 1}) {
    if (step == -towards || node + towards == side || (node + towards < 0 && !clamped)) continue;
    const double first = first_slope ? -towards : 0.5;
    const double second = second_slope ? (step == 0 ? -towards : towards) : 0.5;
    sum += first_slope || second_slope ? first * second : (step == 0 ? 2 : 1) / 6.0;
  }
  return sum;
}

/// Elasticity with Poisson's ratio 0.3 on trilinear bricks, one face clamped: three unknowns side by side at
/// each of side^3 nodes.
inline problem elasticity(int side) {
  const std::vector<point> all = steps(3, reach::box);
  return {3 * side * side * side, 81, [=](int i, row& out) {
            constexpr double lambda = 1.5;  // over the shear modulus
            const lattice grid{side};
            const point p = grid.at(i / 3);
            for (const point& d : all) {
              if (!grid.holds(p + d)) continue;
              const auto slopes = [&](int r, int s) {
                double product = 1;
                for (int k = 0; k < 3; ++k) product *= hat_integral(side, k == 0, p[k], d[k], k == r, k == s);
                return product;
              };
              for (int r = i % 3, s = 0; s < 3; ++s) {
                const double laplacian = r == s ? slopes(0, 0) + slopes(1, 1) + slopes(2, 2) : 0;
                out.emplace_back(3 * grid.index(p + d) + s, lambda * slopes(r, s) + slopes(s, r) + laplacian);
              }
            }
          }};
}

/// The three translations and three rotations of `elasticity(side)`, as a row-major matrix of six columns.
inline std::vector<double> rigid_body_modes(int side) {
  const lattice grid{side};
  std::vector<double> modes(std::size_t{18} * grid.points());
  for (int i = 0; i < 3 * grid.points(); ++i) {
    const auto place = [&](int k) { return (grid.at(i / 3)[k % 3] + 0.5) / side - 0.5; };
    double* const line = &modes[std::size_t{6} * i];
    line[i % 3] = 1;
    line[3 + (i + 1) % 3] = place(i % 3 + 2);
    line[3 + (i + 2) % 3] = -place(i % 3 + 1);
  }
  return modes;
}

}  // namespace bench::model
