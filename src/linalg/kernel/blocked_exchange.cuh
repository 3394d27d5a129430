#pragma once

#include "linalg/kernel/blocked_arguments.hpp"

namespace ingot::kernel::blocked {

/// Applies up to Count exchanges at once. Row i was exchanged with row partners[i], which is in shared
/// memory. The grid shares out the columns, Across at a time to a block.
template <class T, int Count, int Threads, int Across>
INGOT_FN void exchange_rows(const exchanges& work, const int* partners) {
  constexpr int moves = 2 * Count;
  constexpr int down = Threads / Across;
  __shared__ int sources[moves];
  __shared__ int targets[moves];
  // Following the exchanges backwards from a row gives the row that ends there.
  for (int move = threadIdx.x; move < moves; move += Threads) {
    const int i = move % Count;
    const int target = i >= work.count ? 0 : move < Count ? i : partners[i];
    int source = target;
    for (int step = work.count - 1; step >= 0; --step) {
      const int partner = partners[step];
      source = source == step ? partner : source == partner ? step : source;
    }
    sources[move] = source;
    targets[move] = i < work.count && source != target ? target : -1;
  }
  __syncthreads();

  const int others = work.columns - work.count;
  for (int first = blockIdx.x * Across; first < others; first += gridDim.x * Across) {
    const int other = first + threadIdx.x % Across;
    T* column = static_cast<T*>(work.matrix) +
                (other < work.own_column ? other : other + work.count) * work.column_stride;
    T held[moves / down];
    INGOT_UNROLL
    for (int i = 0; i < moves / down; ++i) {
      const int move = i * down + threadIdx.x / Across;
      if (other < others && targets[move] >= 0) held[i] = column[sources[move] * work.row_stride];
    }
    __syncthreads();
    INGOT_UNROLL
    for (int i = 0; i < moves / down; ++i) {
      const int move = i * down + threadIdx.x / Across;
      if (other < others && targets[move] >= 0) column[targets[move] * work.row_stride] = held[i];
    }
  }
}

/// A whole panel's exchanges, in the other columns of a row-major matrix.
template <class T>
struct panel_exchanges : exchanges {
  static constexpr int threads = exchange_threads;

  INGOT_FN void operator()() const {
    __shared__ int partners[panel_width];
    for (int i = threadIdx.x; i < count; i += threads) partners[i] = pivots[i] - 1 - first_row;
    __syncthreads();
    exchange_rows<T, panel_width, threads, sizeof(T) == 4 ? 16 : 128 / sizeof(T)>(*this, partners);
  }
};

}  // namespace ingot::kernel::blocked
