#pragma once

#include "linalg/kernel/factor_tridiagonal.hpp"

// Cyclic reduction by rotations, which is backward stable for every matrix (Wright, "Stable parallel
// algorithms for two-point boundary value problems", 1992). Pair p is the unknowns 2p - 1 and 2p. Equations
// 2p and 2p + 1 are a stair between pairs p and p + 1, and rotating the pair between two stairs away leaves
// one.
namespace ingot::kernel::dense {

/// Two equations: the coefficients of the left pair and of the right pair, and the right side.
template <class T>
using stair = pack<pack<T, 5>, 2>;

/// One level of the reduction. An index joins a group of stairs into one stair of the next level or, when
/// `Expands`, finds the pairs inside the group from those at its ends.
template <class T, bool Expands>
struct staircase_level {
  static constexpr const char* source = "linalg/kernel/factor_staircase.hpp";
  static constexpr int group = 4;
  using real = real_of<T>;
  using pair = pack<T, 2>;
  /// The coefficients of the pair to be eliminated, and then the five values of a stair's equation.
  using wide_row = pack<T, 7>;

  tridiagonal_systems<T> all;
  /// Null at the first level, which reads the matrices.
  const stair<T>* stairs;
  stair<T>* joined;
  /// Set for a system with a pivot so small that it may be singular, or with a value out of range.
  i32* doubts;
  /// For each system.
  i64 stair_count;
  i64 group_count;
  /// How many stairs of the first level one of these spans. Only the last may be shorter.
  i64 span;

  /// Makes bottom's entry in column k zero.
  INGOT_FN static void rotate(wide_row& top, wide_row& bottom, int k) {
    const real length = libm::hypot(op::abs(top.at[k]), op::abs(bottom.at[k]));
    if (length == 0) return;
    const auto shrunk = [&](T x) {
      if constexpr (is_complex<T>) {
        return T{x.re / length, x.im / length};
      } else {
        return x / length;
      }
    };
    const T cosine = shrunk(top.at[k]);
    const T sine = shrunk(bottom.at[k]);
    top.at[k] = convert<T>(length);
    INGOT_UNROLL
    for (int j = k + 1; j < 7; ++j) {
      const T x = top.at[j];
      top.at[j] = plus_product(op::multiply(op::conj(cosine), x), op::conj(sine), bottom.at[j]);
      bottom.at[j] = plus_product(op::multiply(cosine, bottom.at[j]), op::negative(sine), x);
    }
  }

  /// Extends `left` over `right`. Returns the triangular equations for the pair that was between them.
  INGOT_FN static pack<wide_row, 2> join(stair<T>& left, const stair<T>& right) {
    wide_row rows[4];
    INGOT_UNROLL
    for (int i = 0; i < 2; ++i) {
      const T* const p = left.at[i].at;
      const T* const q = right.at[i].at;
      rows[i] = {{p[2], p[3], p[0], p[1], T{}, T{}, p[4]}};
      rows[i + 2] = {{q[0], q[1], T{}, T{}, q[2], q[3], q[4]}};
    }
    INGOT_UNROLL
    for (int k = 0; k < 2; ++k) {
      INGOT_UNROLL
      for (int i = k + 1; i < 4; ++i) rotate(rows[k], rows[i], k);
    }
    INGOT_UNROLL
    for (int j = 0; j < 10; ++j) left.at[j / 5].at[j % 5] = rows[2 + j / 5].at[2 + j % 5];
    return {{rows[0], rows[1]}};
  }

  INGOT_FN stair<T> read(const tridiagonal_systems<T>& own, i64 system, i64 which) const {
    if (stairs != nullptr) return stairs[system * stair_count + which];
    const auto even = own.row(2 * which);
    const auto odd = own.row(2 * which + 1);
    return {{{{even.before, even.middle, even.after, T{}, even.side}},
             {{T{}, odd.before, odd.middle, odd.after, odd.side}}}};
  }

  /// Solves two triangular equations for these unknowns, and stores them.
  INGOT_FN pair substitute(const tridiagonal_systems<T>& own, i64 system, const pack<wide_row, 2>& rows,
                           pair left, pair right, pack<i64, 2> unknowns) const {
    constexpr real negligible = sizeof(real) == 4 ? 0x1p-19 : 0x1p-48;
    T known[6] = {T{}, T{}, left.at[0], left.at[1], right.at[0], right.at[1]};
    INGOT_UNROLL
    for (int k = 1; k >= 0; --k) {
      T rest = rows.at[k].at[6];
      INGOT_UNROLL
      for (int j = 5; j > k; --j) rest = plus_product(rest, op::negative(rows.at[k].at[j]), known[j]);
      known[k] = op::divide(rest, rows.at[k].at[k]);
      const i64 i = unknowns.at[k];
      own.set(i, known[k]);
      const real column = pivot_size(own.row(i).middle) + pivot_size(own.row(i + 1).before) +
                          (i > 0 ? pivot_size(own.row(i - 1).after) : 0);
      const T pivot = rows.at[k].at[k];
      if (!(pivot_size(pivot) > negligible * column && plain_range<T>::holds(pivot) &&
            is_finite(pivot_size(known[k]))))
        doubts[system] = 1;
    }
    return {{known[0], known[1]}};
  }

  /// The stair across a whole system holds only its first and last unknowns.
  INGOT_FN void solve_ends(const tridiagonal_systems<T>& own, i64 system, const stair<T>& whole) const {
    pack<wide_row, 2> rows;
    INGOT_UNROLL
    for (int i = 0; i < 2; ++i) {
      const T* const p = whole.at[i].at;
      rows.at[i] = {{p[1], p[2], T{}, T{}, T{}, T{}, p[4]}};
    }
    rotate(rows.at[0], rows.at[1], 0);
    substitute(own, system, rows, {}, {}, {{0, (own.n - 1) | 1}});
  }

  INGOT_FN static pair stored_pair(const tridiagonal_systems<T>& own, i64 which) {
    const i64 second = 2 * op::minimum(which, (own.n + 1) / 2);
    const auto at = [&](i64 i) { return i >= 0 && i < own.n ? own.solutions[i * own.columns] : T{}; };
    return {{at(second - 1), at(second)}};
  }

  INGOT_FN void operator()(i64 index) const {
    const i64 system = index / group_count;
    const i64 first = (index - system * group_count) * group;
    const tridiagonal_systems<T> own = all.from(system);
    stair<T> whole = read(own, system, first);
    pack<wide_row, 2> inner[group - 1] = {};
    INGOT_UNROLL
    for (int i = 1; i < group; ++i) {
      if (first + i < stair_count) inner[i - 1] = join(whole, read(own, system, first + i));
    }
    if constexpr (Expands) {
      if (group_count == 1) solve_ends(own, system, whole);
      const pair left = stored_pair(own, first * span);
      pair right = stored_pair(own, (first + group) * span);
      INGOT_UNROLL
      for (int i = group - 1; i > 0; --i) {
        const i64 second = 2 * (first + i) * span;
        if (first + i < stair_count)
          right = substitute(own, system, inner[i - 1], left, right, {{second - 1, second}});
      }
    } else {
      joined[index] = whole;
    }
  }
};

}  // namespace ingot::kernel::dense
