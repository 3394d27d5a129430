#pragma once

#include "fusion/kernel/convert.hpp"
#include "linalg/kernel/factor_team.hpp"

namespace ingot::kernel::dense {

/// Tridiagonal matrices and their right sides. Each column of each item is a system of its own.
template <class T>
struct tridiagonal_systems {
  struct line {
    const T* first;
    i64 item_stride;
    i64 stride;
  };
  struct equation {
    T before;
    T middle;
    T after;
    T side;
  };

  line lower;
  line diagonal;
  line upper;
  line sides;
  i64 column_stride;
  /// Row-major.
  T* solutions;
  i64 n;
  i64 columns;

  /// The same, moved so that one system is the first.
  INGOT_FN tridiagonal_systems from(i64 system) const {
    const i64 item = columns == 1 ? system : system / columns;
    const i64 column = system - item * columns;
    const auto moved = [&](line x, i64 more) {
      return line{x.first + item * x.item_stride + more, 0, x.stride};
    };
    return {moved(lower, 0),
            moved(diagonal, 0),
            moved(upper, 0),
            moved(sides, column * column_stride),
            0,
            solutions + item * n * columns + column,
            n,
            columns};
  }

  /// Past the end, each equation says that its unknown is zero.
  INGOT_FN equation row(i64 i) const {
    if (i >= n) return {T{}, convert<T>(1.0), T{}, T{}};
    return {i > 0 ? lower.first[(i - 1) * lower.stride] : T{}, diagonal.first[i * diagonal.stride],
            i + 1 < n ? upper.first[i * upper.stride] : T{}, sides.first[i * sides.stride]};
  }

  INGOT_FN void set(i64 i, T value) const {
    if (i >= 0 && i < n) solutions[i * columns] = value;
  }
};

/// Elimination with partial pivoting, as in LAPACK's gtsv, by one thread for each system.
template <class T>
struct tridiagonal_sweep {
  static constexpr const char* source = "linalg/kernel/factor_tridiagonal.hpp";
  using equation = typename tridiagonal_systems<T>::equation;
  /// A GPU's thread reads and writes so many neighbours together, while their memory is in its cache.
#ifdef __CUDACC__
  static constexpr int run = 32 / sizeof(T);
#else
  static constexpr int run = 1;
#endif
  static constexpr int kept_per_row = 3;

  tridiagonal_systems<T> all;
  i32* codes;
  /// If not null, a system with a zero here is already solved.
  const i32* doubts;
  /// On a GPU, the kept values of all `count` systems, interleaved.
  T* scratch;
  i64 count;

  /// Returns the first zero pivot, counted from 1. `kept` takes the rows of U and b, over their pivots.
  INGOT_FN static i32 solve(const tridiagonal_systems<T>& own, T* __restrict kept, i64 stride) {
    const auto value = [&](i64 i, int which) -> T& { return kept[(i * kept_per_row + which) * stride]; };
    i32 code = 0;
    equation held = own.row(0);
    held = {held.middle, held.after, T{}, held.side};
    for (i64 start = 0; start < own.n; start += run) {
      equation fresh[run];
      INGOT_UNROLL
      for (int r = 0; r < run; ++r) fresh[r] = own.row(start + r + 1);
      INGOT_UNROLL
      for (int r = 0; r < run; ++r) {
        const i64 i = start + r;
        if (i >= own.n) break;
        const bool exchanged = pivot_size(fresh[r].before) > pivot_size(held.before);
        const equation top = exchanged ? fresh[r] : held;
        const equation other = exchanged ? held : fresh[r];
        if (code == 0 && pivot_size(top.before) == 0) code = static_cast<i32>(i + 1);
        const T factor = op::negative(op::divide(other.before, top.before));
        held = {plus_product(other.middle, factor, top.middle), plus_product(other.after, factor, top.after),
                T{}, plus_product(other.side, factor, top.side)};
        value(i, 0) = op::divide(top.side, top.before);
        value(i, 1) = op::divide(top.middle, top.before);
        value(i, 2) = exchanged ? op::divide(top.after, top.before) : T{};
      }
    }
    T next{};
    T second{};
    for (i64 left = (own.n + run - 1) / run; left > 0; --left) {
      const i64 start = (left - 1) * run;
      T found[run] = {};
      INGOT_UNROLL
      for (int r = run - 1; r >= 0; --r) {
        const i64 i = start + r;
        if (run > 1 && i >= own.n) continue;
        const T rest = plus_product(value(i, 0), op::negative(value(i, 2)), second);
        second = next;
        found[r] = next = plus_product(rest, op::negative(value(i, 1)), next);
      }
      INGOT_UNROLL
      for (int r = 0; r < run; ++r) own.set(start + r, found[r]);
    }
    return code;
  }

  INGOT_FN void finish(i64 system, T* kept, i64 stride) const {
    const i32 code = doubts == nullptr || doubts[system] != 0 ? solve(all.from(system), kept, stride) : 0;
    if (system % all.columns == 0) codes[system / all.columns] = code;
  }

  INGOT_FN void operator()(i64 system) const { finish(system, scratch + system, count); }
};

}  // namespace ingot::kernel::dense
