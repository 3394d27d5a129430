#pragma once

#include "amg/kernel/grid_tile.hpp"

// The two legs of a geometric V cycle on one level, each in one pass over memory.
namespace ingot::kernel::grid {

/// Smooths from zero, and restricts the residual.
struct down_leg {
  const f32* b;
  f32* x;
  f32* coarse_b;

  static constexpr INGOT_FN int halo(int sweeps) { return sweeps + 1; }

  template <class Shape, int Halo>
  INGOT_FN void run(const level& /*grid*/, tile<Shape, Halo>& cells) const {
    cells.load(b, [](place, u32) { return 0.0F; });
    cells.first_sweep();
    INGOT_UNROLL
    for (int i = 1; i < Shape::sweeps; ++i) cells.sweep(i);
    cells.store(x);
    cells.restrict_residual(coarse_b);
  }
};

/// Adds the coarse correction, and smooths.
struct up_leg {
  const f32* b;
  const f32* x;
  const f32* coarse_x;
  f32* out;

  static constexpr INGOT_FN int halo(int sweeps) { return sweeps; }

  template <int Axis>
  INGOT_FN f32 sum_of_parents(const level& grid, place cell, u32 at) const {
    if constexpr (Axis == 3) {
      return coarse_x[at];
    } else {
      const axis_tables& axis = grid.axes[Axis];
      const pack<f32, 2> weights = algorithm::load<pack<f32, 2>>(axis.from_parents + cell.at[Axis]);
      const int first = axis.first_parent(cell.at[Axis]);
      at *= axis.coarse_cells;
      // A parent past the wall has no weight.
      const f32 lower = sum_of_parents<Axis + 1>(grid, cell, at + op::maximum(first, 0));
      const f32 upper =
          sum_of_parents<Axis + 1>(grid, cell, at + op::minimum(first + 1, axis.coarse_cells - 1));
      return plus_product(weights.at[0] * lower, weights.at[1], upper);
    }
  }

  template <class Shape, int Halo>
  INGOT_FN void run(const level& grid, tile<Shape, Halo>& cells) const {
    cells.load(b,
               [&](place cell, u32 at) { return x[at] + sum_of_parents<Shape::first_axis>(grid, cell, 0); });
    INGOT_UNROLL
    for (int i = 0; i < Shape::sweeps; ++i) cells.sweep(i);
    cells.store(out);
  }
};

/// One task for each tile.
template <class Shape, class Leg>
struct tiled_leg {
  static constexpr const char* source = "amg/kernel/grid_legs.hpp";
  static constexpr int threads = Shape::threads;
  using tile_type = tile<Shape, Leg::halo(Shape::sweeps)>;

  level grid;
  Leg leg;

  INGOT_FN void run(u32 task, tile_memory<Shape>& memory, own_cells<Shape>& own) const {
    tile_type cells(grid, task, memory, own);
    leg.run(grid, cells);
  }

#ifdef __CUDACC__
  INGOT_FN void operator()() const {
    __shared__ tile_memory<Shape> memory;
    own_cells<Shape> own;
    run(blockIdx.x, memory, own);
  }
#endif
};

/// A GPU's tiles. Small ones spread a small level over more multiprocessors.
using large_square = tile_shape<1, 64, 64, 512>;
using small_square = tile_shape<1, 32, 32, 256>;
using gpu_box = tile_shape<16, 16, 32, 512>;

}  // namespace ingot::kernel::grid
