#pragma once

#include "fusion/kernel/convert.hpp"
#include "linalg/kernel/factor_team.hpp"
#include "linalg/kernel/small_arithmetic.hpp"

namespace ingot::kernel::dense {

/// Pivots between these leave the quick methods room for their sums, and lose nothing to underflow.
template <class T>
struct plain_range {
  static constexpr auto epsilon = static_cast<real_of<T>>(sizeof(real_of<T>) == 4 ? 0x1p-23 : 0x1p-52);
  static constexpr auto low = static_cast<real_of<T>>(sizeof(real_of<T>) == 4 ? 0x1p-103 : 0x1p-970);
  static constexpr auto high = static_cast<real_of<T>>(sizeof(real_of<T>) == 4 ? 0x1p124 : 0x1p1020);

  INGOT_FN static bool holds(T pivot) { return pivot_size(pivot) >= low && pivot_size(pivot) <= high; }
};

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

  struct pivot_row {
    equation top;
    bool exchanged;
  };

  /// Eliminates one unknown between two equations that start with it. What is left replaces `held`.
  INGOT_FN static pivot_row eliminate(equation& held, const equation& fresh) {
    const bool exchanged = pivot_size(fresh.before) > pivot_size(held.before);
    const equation top = exchanged ? fresh : held;
    const equation other = exchanged ? held : fresh;
    const T factor = op::negative(op::divide(other.before, top.before));
    held = {plus_product(other.middle, factor, top.middle), plus_product(other.after, factor, top.after), T{},
            plus_product(other.side, factor, top.side)};
    return {top, exchanged};
  }

  /// False if a pivot or the solution was out of range. `kept` takes the rows of U and b, over their pivots.
  INGOT_FN static bool solve_quickly(const tridiagonal_systems<T>& own, T* __restrict kept, i64 stride) {
    const auto value = [&](i64 i, int which) -> T& { return kept[(i * kept_per_row + which) * stride]; };
    bool in_range = true;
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
        const auto [top, exchanged] = eliminate(held, fresh[r]);
        in_range = in_range && plain_range<T>::holds(top.before);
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
    return in_range && is_finite(pivot_size(next));
  }

  /// Scales an extreme system by powers of two, and divides by each pivot last. Returns the first that is
  /// zero, counted from 1.
  INGOT_FN static i32 solve_carefully(const tridiagonal_systems<T>& own, T* kept, i64 stride) {
    using real = real_of<T>;
    using range = plain_range<T>;
    real largest = 0;
    real largest_side = 0;
    for (i64 i = 0; i < own.n; ++i) {
      const equation e = own.row(i);
      largest = op::maximum(largest, pivot_size(e.before) + pivot_size(e.middle) + pivot_size(e.after));
      largest_side = op::maximum(largest_side, pivot_size(e.side));
    }
    const real scale = largest > range::high  ? real{1} / 64
                       : largest < range::low ? 1 / range::epsilon / range::epsilon
                                              : 1;
    const real shrink = largest_side * scale > 1 / range::low ? range::epsilon : 1;
    const auto row = [&](i64 i) {
      const equation e = own.row(i);
      return equation{small::scaled(e.before, scale), small::scaled(e.middle, scale),
                      small::scaled(e.after, scale), small::scaled(e.side, scale * shrink)};
    };
    const auto value = [&](i64 i, int which) -> T& { return kept[(i * kept_per_row + which) * stride]; };
    equation held = row(0);
    held = {held.middle, held.after, T{}, held.side};
    for (i64 i = 0; i < own.n; ++i) {
      const auto [top, exchanged] = eliminate(held, row(i + 1));
      if (pivot_size(top.before) == 0) return static_cast<i32>(i + 1);
      // A zero says that the row of U is the next one of the matrix.
      value(i, 0) = exchanged ? T{} : top.before;
      value(i, 1) = top.middle;
      value(i, 2) = top.side;
    }
    T next{};
    T second{};
    for (i64 left = own.n; left > 0; --left) {
      const i64 i = left - 1;
      const equation top =
          pivot_size(value(i, 0)) == 0 ? row(i + 1) : equation{value(i, 0), value(i, 1), T{}, value(i, 2)};
      const T rest = plus_product(top.side, op::negative(top.after), second);
      second = next;
      next = op::divide(plus_product(rest, op::negative(top.middle), next), top.before);
      own.set(i, small::scaled(next, 1 / shrink));
    }
    return 0;
  }

  INGOT_FN void finish(i64 system, T* kept, i64 stride) const {
    const tridiagonal_systems<T> own = all.from(system);
    const bool solved = (doubts != nullptr && doubts[system] == 0) || solve_quickly(own, kept, stride);
    const i32 code = solved ? 0 : solve_carefully(own, kept, stride);
    if (system % all.columns == 0) codes[system / all.columns] = code;
  }

  INGOT_FN void operator()(i64 system) const { finish(system, scratch + system, count); }
};

}  // namespace ingot::kernel::dense
