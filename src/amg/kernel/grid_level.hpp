#pragma once

#include "fusion/kernel/base.hpp"

// One level of a geometric hierarchy, as its kernels read it.
namespace ingot::kernel::grid {

/// Along one axis, a row of the matrix is lower (x - the x below) + upper (x - the x above). Past a wall x is
/// 0.
struct alignas(8) links {
  f32 lower;
  f32 upper;
};

struct axis_tables {
  i32 cells;
  i32 coarse_cells;
  /// 1 if the next level halves this axis, else 0.
  i32 shift;
  const links* to_neighbours;
  /// For each cell, the weights of the coarse cells from first_parent().
  const pack<f32, 2>* from_parents;
  /// For each coarse cell, the weights of the cells from first_child().
  const pack<f32, 4>* from_children;

  INGOT_FN i32 first_parent(i32 cell) const { return (cell - shift) >> shift; }
  INGOT_FN i32 first_child(i32 parent) const { return (parent << shift) - 1; }
};

inline constexpr int most_sweeps = 4;
/// A third axis leaves less of a tile for its core.
constexpr INGOT_FN int sweeps_for(int rank) { return rank == 2 ? 4 : 3; }

struct level {
  /// A grid of two axes has a first of one cell.
  axis_tables axes[3];
  /// Of each Jacobi sweep.
  f32 damping[most_sweeps];
};

}  // namespace ingot::kernel::grid
