#pragma once

#include "linalg/kernel/small_problem.hpp"
#include "linalg/kernel/small_warp.cuh"

namespace ingot::kernel::small {

/// One lane for each row, which it keeps in registers. Rows never move: a lane only notes its row's place.
template <class T, int N, task Task>
struct row_elimination {
  using R = real_of<T>;
  static constexpr int width = lanes_for(N);
  using group = lane_group<width>;
  using matrix = tile<T, N, N, width>;
  static constexpr bool many_sides = Task == task::solve || Task == task::inverse;
  /// So many steps of elimination share one copy of the code, which keeps the time to compile short.
  static constexpr int steps_per_phase = N * sizeof(T) <= 64 ? 1 : 4;

  struct shared_state {
    /// The matrix by rows, and then its factors by columns.
    matrix stage;
    divisor<T> pivots[many_sides ? N : 1];
    /// The lane whose row is in each place.
    u8 lanes[N];
  };

  /// What a lane knows. Groups past the last item repeat it, and store nothing.
  struct seat {
    shared_state& shared;
    int lane;
    i64 item;
    i64 share;
    bool is_present;

    INGOT_FN bool has_row() const { return N == width || lane < N; }
    INGOT_FN T& entry(int line, int place) const { return shared.stage.rows[line].at[place]; }
  };

  struct factored_row {
    int place;
    T diagonal;
    /// The right side, after the same steps.
    T side;
    int code;
    bool odd;
    bool suspect;
  };

  /// The best row that one of two warps has for a pivot.
  struct proposal {
    typename matrix::line row;
    T side;
    word_of<T> key;
    u32 tag;
  };

  /// The row that a step pivots on: one warp reads it by shuffles, and two from its proposal.
  struct pivot_row {
    /// Its place times `width`, plus its lane. Of equal rows the least wins, as in LAPACK.
    u32 tag;
    const proposal* copy;

    /// Each takes this lane's own value for the same column.
    INGOT_FN T entry(int j, T own) const {
      return width > 32 ? copy->row.at[j] : group::from_lane(own, tag % width);
    }
    INGOT_FN T side(T own) const { return width > 32 ? copy->side : group::from_lane(own, tag % width); }
  };

  /// Chooses among the rows from place k on, of which `length` entries are left.
  static INGOT_FN pivot_row choose_pivot(const seat& own, int k, int place, int length, const T (&row)[N],
                                         T side) {
    using warp = lane_group<(width < 32 ? width : 32)>;
    const bool candidate = place >= k && own.has_row();
    const word_of<T> key = pivot_key(row[0]);
    const u32 tag =
        ~warp::largest(warp::leads(candidate, key) ? ~(place * width + own.lane) : lowest_integer<int>);
    if constexpr (width <= 32) {
      return {tag, nullptr};
    } else {
      // Steps take turns with two pairs, so that one barrier does for each.
      __shared__ proposal proposals[2][2];
      proposal* const pair = proposals[k % 2U];
      if (own.lane == tag % width) {
        proposal& made = pair[own.lane / 32U];
        INGOT_UNROLL
        for (int j = 0; j < length; ++j) made.row.at[j] = row[j];
        made.side = side;
        made.key = candidate ? key : -1;
        made.tag = tag;
      }
      group::sync();
      const bool second = pair[1].key == pair[0].key ? pair[1].tag < pair[0].tag : pair[1].key > pair[0].key;
      return {pair[second].tag, pair + second};
    }
  }

  /// Leaves column k of the factors in line k of the stage, with each row's entry at its lane. Each step
  /// shifts the row down by one register as it updates it, so that the next step can run the same code.
  static INGOT_FN factored_row eliminate(const seat& own, T side) {
    T row[N];
    R peak_before = 0;
    R peak_after = 0;
    INGOT_UNROLL
    for (int j = 0; j < N; ++j) {
      row[j] = own.entry(own.has_row() ? own.lane : 0, j);
      peak_before = larger(peak_before, magnitude(row[j]));
    }
    group::sync();
    int place = own.lane;
    bool odd = false;
    INGOT_UNROLL
    for (int first = 0; first < N; first += steps_per_phase) {
      INGOT_SMALL_ROLLED
      for (int k = first; k < (first + steps_per_phase < N ? first + steps_per_phase : N); ++k) {
        const pivot_row above = choose_pivot(own, k, place, N - first, row, side);
        const int source = above.tag % width;
        const int vacated = above.tag / width;
        odd ^= vacated != k;
        place = own.lane == source ? k : place == k ? vacated : place;

        const T pivot = above.entry(0, row[0]);
        const bool below = place > k;
        const T multiplier = pick(below && magnitude(pivot) != 0, divisor<T>::of(pivot).divide(row[0]), T{});
        if (!below) peak_after = larger(peak_after, magnitude(row[0]));
        if (own.has_row()) own.entry(k, own.lane) = pick(below, multiplier, row[0]);
        if constexpr (Task == task::solve_vector) side = minus_product(side, multiplier, above.side(side));
        INGOT_UNROLL
        for (int j = 1; j < N - first; ++j)
          row[j - 1] = minus_product(row[j], multiplier, above.entry(j, row[j]));
      }
    }
    const T diagonal = own.has_row() ? own.entry(place, own.lane) : one<T>();
    if (own.has_row()) own.shared.lanes[place] = own.lane;
    group::sync();
    const int first_zero = N - group::largest(magnitude(diagonal) == 0 ? N - place : 0);
    const R excess = own.has_row() ? (peak_after / suspect_growth(Task) - peak_before) / max_order : 0;
    const bool suspect = group::sum(excess) > 0;
    return {place, diagonal, side, first_zero == N ? 0 : first_zero + 1, odd, suspect};
  }

  /// Moves each row's entries in the stage from its lane to its place.
  static INGOT_FN void settle_rows(const seat& own, int place) {
    T row[N];
    INGOT_UNROLL
    for (int k = 0; k < N; ++k) row[k] = own.has_row() ? own.entry(k, own.lane) : T{};
    group::sync();
    if (!own.has_row()) return;
    INGOT_UNROLL
    for (int k = 0; k < N; ++k) own.entry(k, place) = row[k];
  }
};

}  // namespace ingot::kernel::small
