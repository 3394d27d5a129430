#pragma once

#include "linalg/kernel/small_matrix.hpp"
#include "linalg/kernel/small_warp.cuh"

namespace ingot::kernel::small {

/// One lane for each row, which it keeps in registers. Rows never move: a lane only notes its row's place.
template <class T, int N, task Task>
struct by_rows : problem {
  using R = real_of<T>;
  static constexpr int width = lanes_for(N);
  static constexpr int threads = threads_for(N * sizeof(T));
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

  /// Leaves column k of the factors in line k of the stage, with each row's entry at its lane. Each step
  /// shifts the row down by one register as it updates it, so that the next step can run the same code.
  INGOT_FN factored_row eliminate(const seat& own, T side) const {
    T row[N];
    R peak_before = 0;
    R peak_after = 0;
    INGOT_UNROLL
    for (int j = 0; j < N; ++j) {
      row[j] = own.entry(own.has_row() ? own.lane : 0, j);
      peak_before = larger(peak_before, magnitude(row[j]));
    }
    __syncwarp();
    int place = own.lane;
    bool odd = false;
    INGOT_UNROLL
    for (int first = 0; first < N; first += steps_per_phase) {
      INGOT_SMALL_ROLLED
      for (int k = first; k < (first + steps_per_phase < N ? first + steps_per_phase : N); ++k) {
        // Of equal candidates the first wins, as in LAPACK.
        const bool leads = group::leads(place >= k && own.has_row(), pivot_key(row[0]));
        const int winner = ~group::largest(leads ? ~(place * 32 + own.lane) : lowest_integer<int>);
        const int source = winner % 32U;
        const int vacated = winner / 32U;
        odd ^= vacated != k;
        place = own.lane == source ? k : place == k ? vacated : place;

        const T pivot = group::from_lane(row[0], source);
        const bool below = place > k;
        const T multiplier = pick(below && magnitude(pivot) != 0, divisor<T>::of(pivot).divide(row[0]), T{});
        if (!below) peak_after = larger(peak_after, magnitude(row[0]));
        if (own.has_row()) own.entry(k, own.lane) = pick(below, multiplier, row[0]);
        if constexpr (Task == task::solve_vector)
          side = minus_product(side, multiplier, group::from_lane(side, source));
        INGOT_UNROLL
        for (int j = 1; j < N - first; ++j)
          row[j - 1] = minus_product(row[j], multiplier, group::from_lane(row[j], source));
      }
    }
    const T diagonal = own.has_row() ? own.entry(place, own.lane) : one<T>();
    if (own.has_row()) own.shared.lanes[place] = own.lane;
    __syncwarp();
    const int first_zero = N - group::largest(magnitude(diagonal) == 0 ? N - place : 0);
    const R excess = own.has_row() ? (peak_after / suspect_growth - peak_before) / max_order : 0;
    const bool suspect = N >= first_order_with_growth && group::sum(excess) > 0;
    return {place, diagonal, side, first_zero == N ? 0 : first_zero + 1, odd, suspect};
  }

  /// Moves each row's entries in the stage from its lane to its place.
  static INGOT_FN void settle_rows(const seat& own, int place) {
    T row[N];
    INGOT_UNROLL
    for (int k = 0; k < N; ++k) row[k] = own.has_row() ? own.entry(k, own.lane) : T{};
    __syncwarp();
    if (!own.has_row()) return;
    INGOT_UNROLL
    for (int k = 0; k < N; ++k) own.entry(k, place) = row[k];
  }

  INGOT_FN void solve_vector(const seat& own, const factored_row& row) const {
    const divisor<T> pivot = divisor<T>::of(row.diagonal);
    T side = row.side;
    INGOT_UNROLL
    for (int k = N - 1; k > 0; --k) {
      const T known = group::from_lane(pivot.divide(side), own.shared.lanes[k]);
      const T above = own.entry(k, own.has_row() ? own.lane : 0);
      side = pick(row.place < k, minus_product(side, above, known), side);
    }
    if (own.is_present && own.has_row())
      static_cast<T*>(result)[own.item * N + row.place] = pivot.divide(side);
    __syncwarp();
    if (!own.is_present || own.lane != 0) return;
    report(own.item, row.code == 0 && row.suspect && is_inaccurate<T>(own.item, 0) ? inaccurate : row.code);
  }

  /// Solves with L, or with U. Steps that share their code find their entry of x by selection.
  template <bool Forward>
  static INGOT_FN void sweep(const seat& own, T (&x)[N]) {
    constexpr int steps = is_complex<T> && N > 12 ? steps_per_phase : 1;
    const auto place = [](int step) { return Forward ? step : N - 1 - step; };
    INGOT_UNROLL
    for (int first = 0; first < N; first += steps) {
      const int end = first + steps < N ? first + steps : N;
      INGOT_SMALL_ROLLED
      for (int k = first; k < end; ++k) {
        T known = x[place(first)];
        INGOT_UNROLL
        for (int i = first + 1; i < end; ++i) known = pick(i == k, x[place(i)], known);
        if (!Forward) known = own.shared.pivots[place(k)].divide(known);
        INGOT_UNROLL
        for (int i = first; i < N; ++i) {
          const T updated = minus_product(x[place(i)], own.entry(place(k), place(i)), known);
          x[place(i)] = pick(i >= end || i > k, updated, pick(i == k, known, x[place(i)]));
        }
        // Stops the compiler from comparing every load with every other, which doubles its time.
        asm volatile("" ::: "memory");
      }
    }
  }

  /// Here a lane takes a column at a time, and all read the same entry of the factors.
  INGOT_FN void solve_columns(const seat& own, const factored_row& row) const {
    settle_rows(own, row.place);
    if (own.has_row()) own.shared.pivots[row.place] = divisor<T>::of(row.diagonal);
    const i64 total = Task == task::inverse ? N : columns;
    const i64 stride = Task == task::inverse ? width : shares * width;
    bool wrong = false;
    INGOT_SMALL_ROLLED
    for (i64 first = 0; first < total; first += stride) {
      __syncwarp();
      const i64 column = first + own.share * width + own.lane;
      if (!own.is_present || column >= total) continue;
      T x[N];
      INGOT_UNROLL
      for (int i = 0; i < N; ++i) {
        const int source = own.shared.lanes[i];
        x[i] =
            Task == task::solve ? b.at<T>(own.item, source, column) : pick(source == own.lane, one<T>(), T{});
      }
      sweep<true>(own, x);
      sweep<false>(own, x);
      T* const out = static_cast<T*>(result) + own.item * N * total + column;
      INGOT_UNROLL
      for (int i = 0; i < N; ++i) out[i * total] = x[i];
      if (row.suspect && !wrong) wrong = is_inaccurate<T>(own.item, column);
    }
    wrong = group::largest(wrong) != 0;
    if (own.is_present && own.lane == 0) report(own.item, row.code == 0 && wrong ? inaccurate : row.code);
  }

  INGOT_FN void finish_determinant(const seat& own, const factored_row& row) const {
    const wide_number<T> factor = wide_number<T>::of(row.diagonal);
    const T mantissa = group::reduce(factor.mantissa, [](T x, T y) { return product(x, y); });
    const int exponent = group::sum(static_cast<int>(factor.exponent));
    if (own.is_present && own.lane == 0)
      store_determinant(own.item, scaled(mantissa, row.odd ? R{-1} : R{1}), exponent);
  }

  INGOT_FN void store_matrix(const seat& own, int code) const {
    own.shared.stage.store(static_cast<T*>(result) + own.item * N * N, own.is_present ? N : 0, own.lane);
    if (own.is_present && own.lane == 0) report(own.item, code);
  }

  /// The upper factor is the transpose of the lower factor of the transpose.
  INGOT_FN void factor_cholesky(const seat& own) const {
    const int i = own.has_row() ? own.lane : N - 1;
    T row[N];
    if (upper) {
      INGOT_UNROLL
      for (int j = 0; j < N; ++j) row[j] = own.entry(j, i);
    } else {
      INGOT_UNROLL
      for (int j = 0; j < N; ++j) row[j] = own.entry(i, j);
    }
    __syncwarp();
    word_of<T> code = 0;
    INGOT_UNROLL
    for (int k = 0; k < N; ++k) {
      const auto pivot = cholesky_pivot<T>::of(group::from_lane(real_part(row[k]), k), k, code);
      row[k] = pick(i > k, pivot.divide(row[k]), from_real<T>(i == k ? pivot.root : 0));
      if (own.has_row()) own.entry(k, i) = row[k];
      __syncwarp();
      INGOT_UNROLL
      for (int j = k + 1; j < N; ++j) row[j] = minus_product(row[j], row[k], conjugate(own.entry(k, j)));
    }
    __syncwarp();
    if (!upper && own.has_row()) {
      INGOT_UNROLL
      for (int j = 0; j < N; ++j) own.entry(i, j) = row[j];
    }
    store_matrix(own, code);
  }

  INGOT_FN void operator()() const {
    __shared__ shared_state all[threads / width];
    const i64 unit = i64{blockIdx.x} * (threads / width) + threadIdx.x / width;
    const i64 item = Task == task::solve && shares > 1 ? unit / shares : unit;
    const seat own{all[threadIdx.x / width], static_cast<int>(threadIdx.x % width),
                   item < count ? item : count - 1, Task == task::solve ? unit - item * shares : 0,
                   item < count};
    const T side = Task == task::solve_vector && own.has_row() ? b.at<T>(own.item, own.lane, 0) : T{};
    own.shared.stage.load(&a.at<T>(own.item, 0, 0), a.row_stride, own.lane,
                          [&](int row, int first, int last) {
                            return Task != task::cholesky || (upper ? last >= row : first <= row);
                          });
    if constexpr (Task == task::cholesky) {
      factor_cholesky(own);
    } else {
      const factored_row row = eliminate(own, side);
      if constexpr (Task == task::solve_vector) solve_vector(own, row);
      if constexpr (many_sides) solve_columns(own, row);
      if constexpr (Task == task::determinant) finish_determinant(own, row);
      if constexpr (Task == task::lu) {
        settle_rows(own, row.place);
        store_matrix(own, row.code);
        if (own.is_present && own.has_row()) row_order[own.item * N + row.place] = own.lane;
        if (own.is_present && own.lane == 0) sign[own.item] = row.odd ? -1 : 1;
      }
    }
  }
};

}  // namespace ingot::kernel::small
