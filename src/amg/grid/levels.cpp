#include "amg/grid/levels.hpp"

#include <cmath>
#include <complex>
#include <numbers>

#include "amg/kernel/grid_legs.hpp"
#include "core/stopwatch.hpp"
#include "fusion/arguments.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/solve.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/build.hpp"
#include "ingot/views.hpp"

// Cell-centred multigrid: linear interpolation, its adjoint as the restriction, the same finite volumes on
// each level, and a Chebyshev polynomial of Jacobi sweeps on both legs. So the cycle is symmetric.
namespace ingot::detail::amg {
namespace {

namespace grid = kernel::grid;
using kernel::f32;

constexpr std::int64_t most_cells_solved_directly = 256;
/// Up to this many cells, a GPU's large tiles are too few to fill it.
constexpr std::int64_t most_cells_in_small_tiles = 1 << 19;

using cpu_square = grid::tile_shape<1, 64, 128, 1>;
using cpu_box = grid::tile_shape<24, 24, 72, 1>;

double coupling(const grid_axis& axis) {
  return axis.cells() == 1 ? 0 : axis.strength / std::pow(static_cast<double>(axis.step), 2);
}

/// Sweeps smooth the error only along the strongly coupled axes, so only those are halved.
grid_axes coarsened(grid_axes axes) {
  const double strongest = std::max({coupling(axes[0]), coupling(axes[1]), coupling(axes[2])});
  for (grid_axis& axis : axes) axis.step *= coupling(axis) >= strongest / 2 ? 2 : 1;
  return axes;
}

/// Single precision cannot hold the inverse of a level whose axes differ much.
bool can_be_last(const grid_axes& axes) {
  const double strongest = std::max({coupling(axes[0]), coupling(axes[1]), coupling(axes[2])});
  return cells_of(axes) <= most_cells_solved_directly &&
         std::ranges::all_of(axes, [&](const grid_axis& axis) {
           return axis.cells() == 1 || coupling(axis) >= strongest / 16;
         });
}

/// Rows of `width` numbers. Single precision is enough, since a cycle only corrects.
template <class Entry>
array table(std::int64_t rows, int width, Entry entry) {
  std::vector<float> values;
  values.reserve(rows * width);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (int column = 0; column < width; ++column) values.push_back(static_cast<float>(entry(row, column)));
  }
  return asarray(values);
}

grid::axis_tables sizes_of(const grid_axis& fine, const grid_axis& coarse) {
  return {static_cast<int>(fine.cells()),
          static_cast<int>(coarse.cells()),
          coarse.step > fine.step ? 1 : 0,
          nullptr,
          nullptr,
          nullptr};
}

/// If it is singular, the inverse on all but the constant, which it maps to zero.
array inverse_of(const grid_axes& axes, bool is_singular, device where) {
  const device_scope on_host(cpu);
  array dense = to_dense(laplacian_of(axes, cpu));
  const double largest = max(dense).item<double>();
  const double size = largest > 0 ? largest : 1;
  array shares = full({1}, is_singular ? 1.0 : 0.0);
  for (const grid_axis& axis : axes) {
    const array widths = table(axis.cells(), 1, [&](std::int64_t cell, int) { return axis.width(cell); });
    shares = reshape(expand_dims(shares, 1) * widths, {-1}) / axis.length;
  }
  return ((linalg::inv(dense / size + shares) - shares) / size).astype(float32).to(where);
}

template <class Shape, class Leg>
void run_tiles(step& call, const grid::level& tables, const Leg& leg) {
  using work = grid::tiled_leg<Shape, Leg>;
  std::int64_t tasks = 1;
  for (int axis = 0; axis < 3; ++axis) tasks *= work::tile_type::tiles_along(tables, axis);
  const work tiles{tables, leg};
  if constexpr (Shape::threads > 1) {
    static const auto* const entry =
        new std::string(entry_point(work::source, source_name(typeid(work)), Shape::resident_blocks));
    call.launch(*entry, {.blocks = tasks, .threads = Shape::threads}, &tiles);
  } else {
    struct scratch {
      grid::tile_memory<Shape> shared;
      grid::own_cells<Shape> own;
    };
    call.on_cpu([&] {
      for_ranges(tasks, 2, [&](std::int64_t first, std::int64_t end) {
        const auto memory = std::make_unique_for_overwrite<scratch>();
        for (std::int64_t task = first; task < end; ++task) tiles.run(task, memory->shared, memory->own);
      });
    });
  }
}

}  // namespace

grid_levels::grid_levels(const dims& grid, const grid_axes& axes, device location)
    : linear_map(cells_of(axes), cells_of(axes), float32, location),
      shape(grid),
      finest(axes),
      is_singular(std::ranges::all_of(
          axes,
          [](const grid_axis& axis) { return axis.link(0, 0) == 0 && axis.link(axis.length - 1, 1) == 0; })),
      gain_(1 / std::ranges::max(axes, {}, &grid_axis::strength).strength) {
  const stopwatch clock;
  const device_scope there(where);
  grid_axes fine = axes;
  for (grid_axis& axis : fine) axis.strength *= gain_;
  while (rows > 0 && !can_be_last(fine)) {
    const grid_axes coarse = coarsened(fine);
    level& made = levels_.emplace_back();
    for (int number = 3 - shape.size(); number < 3; ++number) {
      const grid_axis& child = fine[number];
      const grid_axis& parent = coarse[number];
      const grid::axis_tables sizes = sizes_of(child, parent);
      const auto links = [&](std::int64_t cell, int side) { return child.link(cell, side); };
      const auto from_parents = [&](std::int64_t cell, int k) {
        return parent.weight(sizes.first_parent(static_cast<int>(cell)) + k, child.centre(cell));
      };
      const auto from_children = [&](std::int64_t cell, int k) {
        const int from = sizes.first_child(static_cast<int>(cell)) + k;
        if (from < 0 || from >= sizes.cells) return 0.0;
        return parent.weight(cell, child.centre(from)) * child.width(from) / parent.width(cell);
      };
      made[number] = {child, parent, table(sizes.cells, 2, links), table(sizes.cells, 2, from_parents),
                      table(sizes.coarse_cells, 4, from_children)};
    }
    fine = coarse;
  }
  if (rows > 0) last_inverse_ = inverse_of(fine, is_singular, where);
  setup_seconds_ = clock.seconds();
}

template <class Leg>
void grid_levels::run_leg(step& call, const level& here, const Leg& leg) const {
  grid::level tables{};
  std::int64_t cells = 1;
  for (int number = 0; number < 3; ++number) {
    const axis_arrays& held = here[number];
    grid::axis_tables& axis = tables.axes[number] = sizes_of(held.fine, held.coarse);
    cells *= axis.cells;
    if (number < 3 - shape.size()) continue;
    axis.to_neighbours = call.read<grid::links>(held.links);
    axis.from_parents = call.read<kernel::pack<f32, 2>>(held.from_parents);
    axis.from_children = call.read<kernel::pack<f32, 4>>(held.from_children);
  }
  // The rows over their diagonals have eigenvalues up to 2. The roots cover the top nine tenths of those.
  const int sweeps = grid::sweeps_for(shape.size());
  for (int i = 0; i < sweeps; ++i)
    tables.damping[i] = static_cast<f32>(1 / (1.1 - 0.9 * std::cos(std::numbers::pi * (i + 0.5) / sweeps)));

  if (shape.size() == 3)
    return call.on_gpu() ? run_tiles<grid::gpu_box>(call, tables, leg)
                         : run_tiles<cpu_box>(call, tables, leg);
  if (!call.on_gpu()) return run_tiles<cpu_square>(call, tables, leg);
  if (cells <= most_cells_in_small_tiles) return run_tiles<grid::small_square>(call, tables, leg);
  run_tiles<grid::large_square>(call, tables, leg);
}

array grid_levels::cycle(std::size_t depth, const array& b) const {
  if (depth == levels_.size()) return eval(sum(last_inverse_ * b, {.axis = 1}));
  const level& here = levels_[depth];
  const array x = empty(b.shape(), float32, where);
  const array coarse_b = empty({cells_of({here[0].coarse, here[1].coarse, here[2].coarse})}, float32, where);
  step down("smooth and restrict", where);
  run_leg(down, here, grid::down_leg{down.read<f32>(b), down.write<f32>(x), down.write<f32>(coarse_b)});
  const array coarse_x = cycle(depth + 1, coarse_b);
  array out = empty(b.shape(), float32, where);
  step up("correct and smooth", where);
  run_leg(up, here,
          grid::up_leg{up.read<f32>(b), up.read<f32>(x), up.read<f32>(coarse_x), up.write<f32>(out)});
  return out;
}

array grid_levels::apply(const array& x) const {
  if (rows == 0) return x.copy();
  const auto solved = [&](const array& b) { return cycle(0, packed(b, float32)); };
  array wide =
      (is_complex(x.dtype()) ? solved(real(x)) + solved(imag(x)) * std::complex<float>(0, 1) : solved(x))
          .astype(x.dtype());
  return gain_ == 1 ? wide : wide * gain_;
}

}  // namespace ingot::detail::amg
