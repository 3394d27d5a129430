#pragma once

#include "sparse/kernel/triangular_solve.hpp"

// ILU(0) and IC(0), row by row, on the schedule of the lower triangle. A row's result is its pivot.
namespace ingot::kernel::trisolve {

template <class I>
struct entry_range {
  I begin;
  I end;
};

/// Calls both(p, q) for the entries of two ranges that share a column, in order. It searches the longer
/// range, so that a very long row costs its neighbours little.
template <class I, class Both>
INGOT_FN void for_shared_columns(const I* columns, entry_range<I> one, entry_range<I> other, Both both) {
  constexpr int lopsided = 8;
  const bool one_is_shorter = one.end - one.begin <= other.end - other.begin;
  entry_range<I> few = one_is_shorter ? one : other;
  entry_range<I> many = one_is_shorter ? other : one;
  const bool searches = (many.end - many.begin) / lopsided > few.end - few.begin;
  for (; few.begin < few.end; ++few.begin) {
    const I column = columns[few.begin];
    if (searches) many.begin = first_from(columns, many.begin, many.end, column);
    while (many.begin < many.end && columns[many.begin] < column) ++many.begin;
    if (many.begin == many.end) return;
    if (columns[many.begin] != column) continue;
    both(one_is_shorter ? few.begin : many.begin, one_is_shorter ? many.begin : few.begin);
  }
}

/// For each k below i in turn: l[i, k] = a[i, k] / pivot[k], and a[i, j] -= l[i, k] u[k, j] for j past k. For
/// Cholesky u[k, j] is conj(l[j, k]), a row ends at its diagonal, and the pivot is that entry's square root.
template <class I, class V, bool Cholesky>
struct factor_rows {
  static constexpr const char* source = "sparse/kernel/triangular_incomplete.hpp";
  static constexpr bool is_cholesky = Cholesky;
  using index = I;
  using result = V;
  struct state {
    I count;
    I first;
    I row;
    entry_range<I> entries;
    bool has_diagonal;
  };
  struct link {
    I position;
    I entry;
  };

  square_pattern<I> a;
  scheduled_rows<I> lower;
  /// A copy of the matrix's values, of which each thread may change its own row.
  V* values;
  V* factors;
  i64* first_bad;

  /// The part of a row that later rows are combined with.
  INGOT_FN entry_range<I> used_part(I row) const {
    return Cholesky ? entry_range<I>{a.offsets[row], a.middles[row]}
                    : entry_range<I>{a.middles[row], a.offsets[row + 1]};
  }

  static INGOT_FN V multiplier(V value, V pivot) {
    return Cholesky ? quotient(value, op::real(pivot)) : quotient(value, pivot);
  }

  static INGOT_FN V updated(V value, V own, V other) {
    return op::subtract(value, op::multiply(own, Cholesky ? op::conj(other) : other));
  }

  /// It notes the row if the pivot cannot be used.
  INGOT_FN V pivot_from(V diagonal, I row) const {
    V pivot = diagonal;
    if constexpr (Cholesky && is_complex<V>) {
      pivot = {libm::sqrt(diagonal.re), 0};
    } else if constexpr (Cholesky) {
      pivot = libm::sqrt(diagonal);
    }
    const bool usable = !is_zero(pivot) && is_finite(op::real(pivot)) && is_finite(op::imag(pivot));
    if (!usable && row < atomic_load(first_bad)) atomic_min(first_bad, i64{row});
    return pivot;
  }

  INGOT_FN state begin(i64 position, i64 /*column*/) const {
    const I row = lower.row_at[position];
    const I end = Cholesky ? a.upper_begin(row) : a.offsets[row + 1];
    return {a.middles[row] - a.offsets[row],
            lower.offsets[position],
            row,
            {a.offsets[row], end},
            a.has_diagonal(row)};
  }

  INGOT_FN link look(const state& own, i64 k) const {
    return {lower.needs[own.first + k], own.entries.begin + static_cast<I>(k)};
  }

  INGOT_FN void absorb(const state& own, link with, V pivot) const {
    const entry_range<I> other = used_part(a.columns[with.entry]);
    V value = values[with.entry];
    if constexpr (Cholesky) {
      // Each entry takes all its updates at once, since l's columns are not at hand.
      for_shared_columns(a.columns, {own.entries.begin, with.entry}, other, [&](I mine, I theirs) {
        value = updated(value, values[mine], posted(factors + theirs));
      });
    }
    value = multiplier(value, pivot);
    values[with.entry] = value;
    post(factors + with.entry, value);
    if constexpr (!Cholesky) {
      for_shared_columns(a.columns, {with.entry + 1, own.entries.end}, other, [&](I mine, I theirs) {
        values[mine] = updated(values[mine], value, posted(factors + theirs));
      });
    } else if (own.has_diagonal) {
      values[own.entries.end - 1] = updated(values[own.entries.end - 1], value, value);
    }
  }

  INGOT_FN V finish(const state& own) const {
    const I middle = own.entries.begin + own.count;
    const V pivot = pivot_from(own.has_diagonal ? values[middle] : V{}, own.row);
    if (own.has_diagonal) values[middle] = pivot;
    for (I entry = middle; entry < own.entries.end; ++entry) post(factors + entry, values[entry]);
    return pivot;
  }
};

}  // namespace ingot::kernel::trisolve
