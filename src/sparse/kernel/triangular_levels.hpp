#pragma once

#include "sparse/kernel/triangular_sweep.hpp"

// The analysis of a triangle. A row's level is the length of the longest chain of rows that it waits for.
namespace ingot::kernel::trisolve {

/// The first place from `begin` up to `end` whose column is at least this one.
template <class I>
INGOT_FN I first_from(const I* columns, I begin, I end, i64 column) {
  while (begin < end) {
    const I middle = begin + (end - begin) / 2;
    if (columns[middle] < column) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

template <class I>
struct square_pattern {
  const I* offsets;
  const I* columns;
  /// Where each row's diagonal entry is, or would be.
  const I* middles;
  i64 rows;

  INGOT_FN bool has_diagonal(i64 row) const {
    return middles[row] < offsets[row + 1] && columns[middles[row]] == row;
  }
  INGOT_FN I upper_begin(i64 row) const { return middles[row] + (has_diagonal(row) ? 1 : 0); }
};

/// The entries on one side of the diagonal. In a row they are counted towards it.
template <class I>
struct strict_triangle : square_pattern<I> {
  bool upper;

  INGOT_FN I count(i64 row) const {
    return upper ? this->offsets[row + 1] - this->upper_begin(row) : this->middles[row] - this->offsets[row];
  }
  INGOT_FN I outermost(i64 row) const { return upper ? this->offsets[row + 1] - 1 : this->offsets[row]; }
  /// A row's turn in plain substitution, or the row of a turn.
  INGOT_FN i64 turn(i64 row) const { return upper ? this->rows - 1 - row : row; }
};

template <class I>
struct find_middles {
  static constexpr const char* source = "sparse/kernel/triangular_levels.hpp";
  const I* offsets;
  const I* columns;
  I* middles;

  INGOT_FN void operator()(i64 row) const {
    middles[row] = first_from(columns, offsets[row], offsets[row + 1], row);
  }
};

/// A task whose positions are turns.
template <class I>
struct find_levels {
  static constexpr const char* source = "sparse/kernel/triangular_levels.hpp";
  using result = I;
  struct state {
    I count;
    I outermost;
    I total;
  };
  struct link {
    i64 position;
  };

  strict_triangle<I> a;

  INGOT_FN state begin(i64 turn, i64 /*column*/) const {
    return {a.count(a.turn(turn)), a.outermost(a.turn(turn)), 0};
  }
  INGOT_FN link look(const state& row, i64 k) const {
    return {a.turn(a.columns[row.outermost + (a.upper ? -k : k)])};
  }
  static INGOT_FN I combine(I one, I other) { return spmv::greater(one, other); }
  INGOT_FN void absorb(state& row, link /*needed*/, I level) const {
    row.total = combine(row.total, level + 1);
  }
  INGOT_FN I finish(const state& row) const { return row.total; }
};

template <class I>
struct place_rows {
  static constexpr const char* source = "sparse/kernel/triangular_levels.hpp";
  strict_triangle<I> a;
  const i64* turns;
  I* row_at;
  I* position_of;
  I* counts;

  INGOT_FN void operator()(i64 position) const {
    const i64 row = a.turn(turns[position]);
    row_at[position] = static_cast<I>(row);
    position_of[row] = static_cast<I>(position);
    counts[position] = a.count(row);
  }
};

template <class I>
struct place_entries {
  static constexpr const char* source = "sparse/kernel/triangular_levels.hpp";
  strict_triangle<I> a;
  const I* entry_rows;
  const I* position_of;
  const I* offsets;
  I* needs;
  I* entry_at;

  INGOT_FN void operator()(i64 entry) const {
    const I row = entry_rows[entry];
    const I column = a.columns[entry];
    if (a.upper ? column <= row : column >= row) return;
    const i64 place =
        offsets[position_of[row]] + (a.upper ? a.outermost(row) - entry : entry - a.outermost(row));
    needs[place] = position_of[column];
    entry_at[place] = static_cast<I>(entry);
  }
};

/// A strict triangle in CSR form, with its rows and columns renumbered as positions.
template <class I>
struct scheduled_rows {
  const I* row_at;
  const I* offsets;
  const I* needs;
};

}  // namespace ingot::kernel::trisolve
