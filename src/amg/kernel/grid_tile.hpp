#pragma once

#include "algorithm/kernel/memory.hpp"
#include "amg/kernel/grid_level.hpp"
#include "fusion/kernel/complex_ops.hpp"

// A task copies a tile of a level with a halo, and takes all its steps there. Each step spoils one more ring
// of the halo, and the core stays right.
namespace ingot::kernel::grid {

template <int Depth, int Height, int Width, int Threads>
struct tile_shape {
  static constexpr int rank = Depth == 1 ? 2 : 3;
  static constexpr int first_axis = 3 - rank;
  static constexpr int sweeps = sweeps_for(rank);
  static constexpr int threads = Threads;
  static constexpr int cells = Depth * Height * Width;
  /// How many a GPU's multiprocessor should have registers for.
  static constexpr int resident_blocks = (cells / Threads <= 8 ? 1024 : 512) / Threads;
  static constexpr int longest = Width;
  static constexpr INGOT_FN int extent(int axis) { return axis == 0 ? Depth : axis == 1 ? Height : Width; }
  static constexpr INGOT_FN int stride(int axis) {
    return axis == 0 ? Height * Width : axis == 1 ? Width : 1;
  }
};

using place = pack<int, 3>;

#ifdef __CUDACC__
INGOT_FN int own_thread() { return threadIdx.x; }
INGOT_FN void meet() { __syncthreads(); }
INGOT_FN f32 plus_product(f32 sum, f32 a, f32 b) { return op::multiply_add(a, b, sum); }
#else
INGOT_FN int own_thread() { return 0; }
INGOT_FN void meet() {}
INGOT_FN f32 plus_product(f32 sum, f32 a, f32 b) { return sum + a * b; }
#endif

/// What the threads of a task share.
template <class Shape>
struct tile_memory {
  /// So that a cell at the edge has something to read.
  static constexpr int margin = Shape::stride(Shape::first_axis);
  f32 values[Shape::cells + 2 * margin];
  /// The tile's part of each axis's tables.
  links to_neighbours[3 * Shape::longest];
  alignas(16) pack<f32, 4> from_children[3 * Shape::longest];
};

/// What a thread keeps of its own cells.
template <class Shape>
struct own_cells {
  static constexpr int count = Shape::cells / Shape::threads;
  f32 b[count];
  /// Zero outside the grid, where x therefore stays zero.
  f32 inverse_diagonal[count];
  f32 next[count];
};

template <class Shape, int Halo>
class tile {
 public:
  static constexpr INGOT_FN int halo(int axis) { return axis < Shape::first_axis ? 0 : Halo; }
  static constexpr INGOT_FN int core(int axis) { return Shape::extent(axis) - 2 * halo(axis); }
  static INGOT_FN u32 tiles_along(const level& grid, int axis) {
    return static_cast<u32>(grid.axes[axis].cells - 1) / core(axis) + 1;
  }

  INGOT_FN tile(const level& grid, u32 task, tile_memory<Shape>& memory, own_cells<Shape>& own)
      : grid_(grid), memory_(memory), own_(own) {
    INGOT_UNROLL
    for (int axis = 2; axis >= Shape::first_axis; --axis) {
      const u32 tiles = tiles_along(grid, axis);
      origin_.at[axis] =
          static_cast<int>(axis == Shape::first_axis ? task : task % tiles) * core(axis) - Halo;
      task /= tiles;
    }
    // A GPU's threads write every cell, and the CPU only those of the grid.
    constexpr int margin = tile_memory<Shape>::margin;
    if constexpr (Shape::threads == 1) {
      for (f32& each : memory.values) each = 0;
    } else if (own_thread() < margin) {
      value(own_thread() - margin) = value(Shape::cells + own_thread()) = 0;
    }
  }

  /// Starts from x = start(place in the grid, its offset there).
  template <class Start>
  INGOT_FN void load(const f32* b, Start start) {
    // On a GPU all the loads are under way together.
    const table_row first_row = row_of_tables(own_thread());
    each([&](int k, place cell) {
      // Cells outside read the nearest inside, so that no branch comes between the loads.
      const place at = nearest_in_grid(cell);
      own_.b[k] = b[offset_of(at)];
      own_.next[k] = start(at, offset_of(at));
    });
    keep_row(own_thread(), first_row);
    if constexpr (Shape::threads < 3 * Shape::longest) {
      for (int slot = own_thread() + Shape::threads; slot < 3 * Shape::longest; slot += Shape::threads)
        keep_row(slot, row_of_tables(slot));
    }
    meet();
    each([&](int k, place cell) {
      f32 diagonal = 0;
      INGOT_UNROLL
      for (int axis = Shape::first_axis; axis < 3; ++axis)
        diagonal += links_of(axis, cell).lower + links_of(axis, cell).upper;
      own_.inverse_diagonal[k] = inverse_of(diagonal);
      if (Shape::threads > 1 && !is_inside(cell)) own_.inverse_diagonal[k] = own_.next[k] = 0;
    });
  }

  /// A sweep from zero needs no neighbours.
  INGOT_FN void first_sweep() {
    each([&](int k, place /*cell*/) {
      own_.next[k] = grid_.damping[0] * own_.inverse_diagonal[k] * own_.b[k];
    });
  }

  INGOT_FN void sweep(int number) {
    const f32 damping = grid_.damping[number];
    share();
    each([&](int k, place cell) {
      own_.next[k] = plus_product(own_.next[k], damping * own_.inverse_diagonal[k], residual(k, cell));
    });
    meet();
  }

  INGOT_FN void store(f32* x) const {
    each([&](int k, place cell) {
      if (is_in_core(cell) && is_inside(cell)) x[offset_of(in_grid(cell))] = own_.next[k];
    });
  }

  INGOT_FN void restrict_residual(f32* coarse_b) {
    share();
    each([&](int k, place cell) { own_.next[k] = residual(k, cell); });
    meet();
    share();
    const axis_tables* axes = grid_.axes;
    const auto parents = [&](int axis) {
      return axis < Shape::first_axis ? 1 : core(axis) >> axes[axis].shift;
    };
    // A GPU's threads lie along rows, whose length is a power of 2.
    const int lanes = Shape::threads == 1 ? 1 : Shape::extent(2) / 2;
    for (int row = own_thread() / lanes; row < parents(0) * parents(1); row += Shape::threads / lanes) {
      const int z = Shape::rank == 2 ? 0 : first_parent(0) + row / parents(1);
      const int y = first_parent(1) + (Shape::rank == 2 ? row : row % parents(1));
      if (z >= axes[0].coarse_cells || y >= axes[1].coarse_cells) continue;
      const int end = op::minimum(first_parent(2) + parents(2), axes[2].coarse_cells);
      for (int x = first_parent(2) + own_thread() % lanes; x < end; x += lanes) {
        coarse_b[(z * axes[1].coarse_cells + y) * axes[2].coarse_cells + x] =
            sum_of_children<Shape::first_axis>({{z, y, x}}, 0);
      }
    }
  }

 private:
  struct table_row {
    links to_neighbours;
    pack<f32, 4> from_children;
  };

  /// The first coarse cell that the tile restricts to.
  INGOT_FN int first_parent(int axis) const {
    return (origin_.at[axis] + halo(axis)) >> grid_.axes[axis].shift;
  }

  INGOT_FN table_row row_of_tables(int slot) const {
    table_row row{};
    INGOT_UNROLL
    for (int axis = Shape::first_axis; axis < 3; ++axis) {
      const axis_tables& tables = grid_.axes[axis];
      const int i = slot - axis * Shape::longest;
      if (i < 0 || i >= Shape::extent(axis)) continue;
      if (is_inside(axis, i)) row.to_neighbours = tables.to_neighbours[origin_.at[axis] + i];
      if (first_parent(axis) + i < tables.coarse_cells)
        row.from_children = algorithm::load<pack<f32, 4>>(tables.from_children + first_parent(axis) + i);
    }
    return row;
  }

  INGOT_FN void keep_row(int slot, table_row row) {
    if (slot >= 3 * Shape::longest) return;
    memory_.to_neighbours[slot] = row.to_neighbours;
    memory_.from_children[slot] = row.from_children;
  }

  /// Calls visit(k, cell) for the thread's cells. On a GPU they are a column, which shares its neighbours.
  template <class Visit>
  INGOT_FN void each(Visit visit) const {
#ifdef __CUDACC__
    constexpr int across = Shape::stride(Shape::first_axis);
    place cell{{0, own_thread() % across / Shape::extent(2), own_thread() % Shape::extent(2)}};
    INGOT_UNROLL
    for (int k = 0; k < own_cells<Shape>::count; ++k) {
      cell.at[Shape::first_axis] = own_thread() / across * own_cells<Shape>::count + k;
      visit(k, cell);
    }
#else
    place first{};
    place end{};
    for (int axis = 0; axis < 3; ++axis) {
      first.at[axis] = op::maximum(-origin_.at[axis], 0);
      end.at[axis] = op::minimum(grid_.axes[axis].cells - origin_.at[axis], Shape::extent(axis));
    }
    for (int z = first.at[0]; z < end.at[0]; ++z) {
      for (int y = first.at[1]; y < end.at[1]; ++y) {
#pragma omp simd
        for (int x = first.at[2]; x < end.at[2]; ++x) visit(in_tile({{z, y, x}}), place{{z, y, x}});
      }
    }
#endif
  }

  static INGOT_FN f32 inverse_of(f32 x) {
#ifdef __CUDACC__
    return __fdividef(1, x);
#else
    return 1 / x;
#endif
  }

  static INGOT_FN int in_tile(place cell) {
    return cell.at[0] * Shape::stride(0) + cell.at[1] * Shape::stride(1) + cell.at[2];
  }
  INGOT_FN place in_grid(place cell) const {
    return {{origin_.at[0] + cell.at[0], origin_.at[1] + cell.at[1], origin_.at[2] + cell.at[2]}};
  }
  INGOT_FN place nearest_in_grid(place cell) const {
    place at = in_grid(cell);
    if constexpr (Shape::threads > 1) {
      INGOT_UNROLL
      for (int axis = Shape::first_axis; axis < 3; ++axis)
        at.at[axis] = op::minimum(op::maximum(at.at[axis], 0), grid_.axes[axis].cells - 1);
    }
    return at;
  }
  INGOT_FN u32 offset_of(place at) const {
    return (at.at[0] * grid_.axes[1].cells + at.at[1]) * grid_.axes[2].cells + at.at[2];
  }

  INGOT_FN bool is_inside(int axis, int i) const {
    return axis < Shape::first_axis ||
           static_cast<u32>(origin_.at[axis] + i) < static_cast<u32>(grid_.axes[axis].cells);
  }
  INGOT_FN bool is_inside(place cell) const {
    return is_inside(0, cell.at[0]) && is_inside(1, cell.at[1]) && is_inside(2, cell.at[2]);
  }
  static INGOT_FN bool is_in_core(place cell) {
    const auto along = [&](int axis) {
      return static_cast<u32>(cell.at[axis] - halo(axis)) < static_cast<u32>(core(axis));
    };
    return along(0) && along(1) && along(2);
  }

  INGOT_FN links links_of(int axis, place cell) const {
    return memory_.to_neighbours[axis * Shape::longest + cell.at[axis]];
  }
  INGOT_FN f32& value(int at) const { return memory_.values[tile_memory<Shape>::margin + at]; }

  INGOT_FN void share() {
    each([&](int k, place cell) { value(in_tile(cell)) = own_.next[k]; });
    meet();
  }

  /// From differences, which are exact where x is smooth.
  INGOT_FN f32 residual(int k, place cell) const {
    const int at = in_tile(cell);
    const f32 x = value(at);
    f32 left = own_.b[k];
    INGOT_UNROLL
    for (int axis = Shape::first_axis; axis < 3; ++axis) {
      const links to = links_of(axis, cell);
      left = plus_product(left, to.lower, value(at - Shape::stride(axis)) - x);
      left = plus_product(left, to.upper, value(at + Shape::stride(axis)) - x);
    }
    return left;
  }

  template <int Axis>
  INGOT_FN f32 sum_of_children(place parent, int at) const {
    if constexpr (Axis == 3) {
      return value(at);
    } else {
      const axis_tables& axis = grid_.axes[Axis];
      const pack<f32, 4> weights =
          memory_.from_children[Axis * Shape::longest + parent.at[Axis] - first_parent(Axis)];
      at += (axis.first_child(parent.at[Axis]) - origin_.at[Axis]) * Shape::stride(Axis);
      f32 sum = 0;
      INGOT_UNROLL
      for (int i = 0; i < 4; ++i)
        sum =
            plus_product(sum, weights.at[i], sum_of_children<Axis + 1>(parent, at + i * Shape::stride(Axis)));
      return sum;
    }
  }

  const level& grid_;
  tile_memory<Shape>& memory_;
  own_cells<Shape>& own_;
  place origin_{};
};

}  // namespace ingot::kernel::grid
