#pragma once

#include "linalg/kernel/small_matrix.hpp"
#include "linalg/kernel/small_warp.cuh"

namespace ingot::kernel::small {

/// One thread for each matrix, whose elements must be contiguous. A warp moves its 32 through shared memory.
template <class T, int N, task Task>
struct by_thread : problem {
  static constexpr int threads = threads_for(1, N* N * sizeof(T));
  using matrices = tile<T, 32, N * N, 32>;
  using vectors = tile<T, 32, N, 32>;

  INGOT_FN void operator()() const {
    __shared__ matrices all[threads / 32];
    matrices& stage = all[threadIdx.x / 32];
    const u32 lane = threadIdx.x % 32;
    const i64 item = i64{blockIdx.x} * threads + threadIdx.x;
    const i64 first = item - lane;
    if (first >= count) return;
    const int present = count - first < 32 ? count - first : 32;
    const bool is_present = item < count;
    T* const own = stage.rows[lane].at;
    T* const out = static_cast<T*>(result);

    T given[N];
    if constexpr (Task == task::solve_vector) {
      INGOT_UNROLL
      for (int i = 0; i < N; ++i) given[i] = b.at<T>(is_present ? item : first, i, 0);
    }
    stage.load(&a.at<T>(first, 0, 0), a.item_stride, lane, [&](int row, int, int) { return row < present; });
    T entries[N * N];
    const square<T> m{entries, N, N};
    const bool transposed = Task == task::cholesky && upper;
    for_each_entry([&](int i, int j) { m(i, j) = pick(transposed, own[j * N + i], own[i * N + j]); });

    if constexpr (Task == task::cholesky) {
      const int code = cholesky(m);
      const auto factor = [&](int i, int j) { return i >= j ? m(i, j) : T{}; };
      for_each_entry([&](int i, int j) { own[i * N + j] = pick(upper, factor(j, i), factor(i, j)); });
      stage.store(out + first * N * N, present, lane);
      if (is_present) report(item, code);
      return;
    }

    const real_of<T> before = sum_of_row_peaks(m, false);
    word_of<T> rows[N];
    divisor<T> pivots[N];
    const elimination<T> done = eliminate(m, rows, pivots);
    int code = done.code;
    const auto has_grown = [&] { return sum_of_row_peaks(m, true) / suspect_growth(Task) > before; };
    // Whatever overflows in a solution reaches its first entry, which is found last.
    bool overflowed = false;
    T x[N];
    if constexpr (Task == task::determinant) {
      const wide_number<T> value = determinant(m, done.sign);
      if (is_present)
        store_determinant(item, value.mantissa, value.exponent, has_grown() || has_subnormal_pivot(m));
      return;
    } else if constexpr (Task == task::lu) {
      for_each_entry([&](int i, int j) { own[j * N + i] = m(i, j); });
      stage.store(out + first * N * N, present, lane);
      if (!is_present) return;
      INGOT_UNROLL
      for (int i = 0; i < N; ++i) row_order[item * N + i] = rows[i];
      sign[item] = done.sign;
    } else if constexpr (Task == task::inverse) {
      // Column j of the identity, in the order of the factors, is column rows[j] of the true one.
      INGOT_UNROLL
      for (int j = 0; j < N; ++j) {
        INGOT_UNROLL
        for (int i = 0; i < N; ++i) x[i] = i == j ? one<T>() : T{};
        substitute(m, pivots, x);
        overflowed |= !is_finite(magnitude(x[0]));
        INGOT_UNROLL
        for (int i = 0; i < N; ++i) own[i * N + rows[j]] = x[i];
      }
      stage.store(out + first * N * N, present, lane);
    } else {
      __syncwarp();
      vectors& sides = reinterpret_cast<vectors&>(stage);
      T* const side = sides.rows[lane].at;
      INGOT_UNROLL
      for (int i = 0; i < N; ++i) side[i] = given[i];
      INGOT_UNROLL
      for (int i = 0; i < N; ++i) x[i] = side[rows[i]];
      substitute(m, pivots, x);
      overflowed = !is_finite(magnitude(x[0]));
      INGOT_UNROLL
      for (int i = 0; i < N; ++i) side[i] = x[i];
      sides.store(out + first * N, present, lane);
    }
    if constexpr (Task != task::lu) {
      __syncwarp();
      const bool suspect = is_present && (overflowed || has_grown());
      for (i64 column = 0; suspect && code == 0 && column < columns; ++column)
        code = is_inaccurate<T>(item, column) ? inaccurate : 0;
    }
    if (is_present) report(item, code);
  }

  template <class Visit>
  static INGOT_FN void for_each_entry(Visit visit) {
    INGOT_UNROLL
    for (int i = 0; i < N; ++i) {
      INGOT_UNROLL
      for (int j = 0; j < N; ++j) visit(i, j);
    }
  }
};

}  // namespace ingot::kernel::small
