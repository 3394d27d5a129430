#pragma once

#include "iterative/kernel/pass.hpp"

namespace ingot::kernel::grid {

/// One axis of the finest level, in double precision.
struct stencil_axis {
  i32 cells;
  i32 stride;
  algorithm::divisor by_cells;
  /// One over the spacing squared, and what each wall adds to the diagonal of the cell beside it.
  f64 link;
  f64 lower_wall;
  f64 upper_wall;
};

struct residual_sums {
  f64 squares;
  f64 total;
  f64 squares_of_b;
  f64 total_of_x;
};

/// next = x - mean_of_x + gain z, if it corrects, and then r = scale (b - mean - a next). The first two sums
/// are r's.
template <class X, int Rank, bool Corrects>
struct grid_residual : krylov::plain_pass {
  static constexpr const char* source = "amg/kernel/grid_residual.hpp";
  static constexpr int batch = 2;
  static constexpr bool backward = true;
  using sums = residual_sums;

  stencil_axis axes[3];
  f64 mean_of_x;
  f64 gain;
  f64 scale;
  f64 mean;
  const X* b;
  const X* x;
  const f32* z;
  X* next;
  f32* r;
  /// In the host's memory.
  sums* found;

  struct cell {
    f64 x;
    f64 b;
    f64 product;
  };

  INGOT_FN f64 value(i32 at) const {
    if constexpr (Corrects) return static_cast<X>(x[at] + (gain * z[at] - mean_of_x));
    return x[at];
  }

  INGOT_FN cell fetch(i64 i) const {
    const auto at = static_cast<i32>(i);
    cell own{value(at), b[at], 0};
    i32 rest = at;
    INGOT_UNROLL
    for (int number = 2; number >= 3 - Rank; --number) {
      const stencil_axis& axis = axes[number];
      const i32 outer = number == 3 - Rank ? 0 : static_cast<i32>(axis.by_cells.quotient(rest));
      const i32 along = rest - outer * axis.cells;
      rest = outer;
      const bool is_first = along == 0;
      const bool is_last = along == axis.cells - 1;
      const f64 below = value(is_first ? at : at - axis.stride);
      const f64 above = value(is_last ? at : at + axis.stride);
      own.product += axis.link * ((own.x - below) + (own.x - above));
      if (is_first) own.product += axis.lower_wall * own.x;
      if (is_last) own.product += axis.upper_wall * own.x;
    }
    return own;
  }

  INGOT_FN void update(i64 i, cell own, sums& total) const {
    const f64 left = scale * (own.b - mean - own.product);
    r[i] = static_cast<f32>(left);
    total.squares += left * left;
    total.total += left;
    total.total_of_x += own.x;
    if constexpr (Corrects) {
      next[i] = static_cast<X>(own.x);
    } else {
      total.squares_of_b += own.b * own.b;
    }
  }

  INGOT_FN void conclude(const krylov::control& /*run*/, sums total) const { *found = total; }
};

}  // namespace ingot::kernel::grid
