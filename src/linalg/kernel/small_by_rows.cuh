#pragma once

#include "linalg/kernel/small_matrix.hpp"
#include "linalg/kernel/small_rows.cuh"

namespace ingot::kernel::small {

/// A group of lanes for each matrix, whose rows must be contiguous.
template <class T, int N, task Task>
struct by_rows : problem {
  using R = real_of<T>;
  using rows = row_elimination<T, N, Task>;
  using group = typename rows::group;
  using seat = typename rows::seat;
  using factored_row = typename rows::factored_row;
  static constexpr int width = rows::width;
  static constexpr int threads = threads_for(width, N * sizeof(T));

  INGOT_FN void solve_vector(const seat& own, const factored_row& row) const {
    const divisor<T> pivot = divisor<T>::of(row.diagonal);
    T side = row.side;
    INGOT_UNROLL
    for (int k = N - 1; k > 0; --k) {
      const T known = group::from_lane(pivot.divide(side), own.shared.lanes[k]);
      const T above = own.entry(k, own.has_row() ? own.lane : 0);
      side = pick(row.place < k, minus_product(side, above, known), side);
    }
    side = pivot.divide(side);
    if (own.is_present && own.has_row()) static_cast<T*>(result)[own.item * N + row.place] = side;
    group::sync();
    // Whatever overflows in a solution reaches its first entry, which is found last.
    if (!own.is_present || row.place != 0) return;
    const bool suspect = row.suspect || !is_finite(magnitude(side));
    report(own.item, row.code == 0 && suspect && is_inaccurate<T>(own.item, 0) ? inaccurate : row.code);
  }

  /// Solves with L, or with U. Steps that share their code find their entry of x by selection.
  template <bool Forward>
  static INGOT_FN void sweep(const seat& own, T (&x)[N]) {
    constexpr int steps = N > (is_complex<T> ? 12 : 32) ? rows::steps_per_phase : 1;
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
    rows::settle_rows(own, row.place);
    if (own.has_row()) own.shared.pivots[row.place] = divisor<T>::of(row.diagonal);
    const i64 total = Task == task::inverse ? N : columns;
    const i64 stride = Task == task::inverse ? width : shares * width;
    bool wrong = false;
    INGOT_SMALL_ROLLED
    for (i64 first = 0; first < total; first += stride) {
      group::sync();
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
      if ((row.suspect || !is_finite(magnitude(x[0]))) && !wrong) wrong = is_inaccurate<T>(own.item, column);
    }
    wrong = group::largest(wrong) != 0;
    if (own.is_present && own.lane == 0) report(own.item, row.code == 0 && wrong ? inaccurate : row.code);
  }

  INGOT_FN void finish_determinant(const seat& own, const factored_row& row) const {
    const wide_number<T> factor = wide_number<T>::of(row.diagonal);
    const T mantissa = group::reduce(factor.mantissa, [](T x, T y) { return product(x, y); });
    const int exponent = group::sum(static_cast<int>(factor.exponent));
    const bool suspect = group::largest(is_subnormal(row.diagonal)) != 0 || row.suspect;
    if (own.is_present && own.lane == 0)
      store_determinant(own.item, scaled(mantissa, row.odd ? R{-1} : R{1}), exponent, suspect);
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
    group::sync();
    word_of<T> code = 0;
    INGOT_UNROLL
    for (int k = 0; k < N; ++k) {
      const auto pivot = cholesky_pivot<T>::of(group::from_lane(real_part(row[k]), k), k, code);
      row[k] = pick(i > k, pivot.divide(row[k]), from_real<T>(i == k ? pivot.root : 0));
      if (own.has_row()) own.entry(k, i) = row[k];
      group::sync();
      INGOT_UNROLL
      for (int j = k + 1; j < N; ++j) row[j] = minus_product(row[j], row[k], conjugate(own.entry(k, j)));
    }
    group::sync();
    if (!upper && own.has_row()) {
      INGOT_UNROLL
      for (int j = 0; j < N; ++j) own.entry(i, j) = row[j];
    }
    store_matrix(own, code);
  }

  INGOT_FN void operator()() const {
    __shared__ typename rows::shared_state all[threads / width];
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
      const factored_row row = rows::eliminate(own, side);
      if constexpr (Task == task::solve_vector) solve_vector(own, row);
      if constexpr (rows::many_sides) solve_columns(own, row);
      if constexpr (Task == task::determinant) finish_determinant(own, row);
      if constexpr (Task == task::lu) {
        rows::settle_rows(own, row.place);
        store_matrix(own, row.code);
        if (own.is_present && own.has_row()) row_order[own.item * N + row.place] = own.lane;
        if (own.is_present && own.lane == 0) sign[own.item] = row.odd ? -1 : 1;
      }
    }
  }
};

}  // namespace ingot::kernel::small
