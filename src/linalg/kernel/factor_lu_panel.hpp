#pragma once

#include "linalg/kernel/factor_team.hpp"

namespace ingot::kernel::dense {

/// Eliminates a few columns of each row-major matrix of a batch, and makes the same exchanges in the others.
/// A block takes a matrix, and a thread keeps one row of the panel in registers.
template <class T>
struct lu_panel {
  static constexpr const char* source = "linalg/kernel/factor_lu_panel.hpp";
  static constexpr int threads = 1024;
  static constexpr int max_width = sizeof(T) == 16 ? 8 : 16;

  T* matrices;
  i32* orders;
  i8* signs;
  i32* codes;
  i32 rows;
  i32 columns;
  /// The panel's corner on the diagonal.
  i32 first;
  i32 width;

#ifdef __CUDACC__
  INGOT_FN void operator()() const {
    __shared__ T pivot_row[max_width];
    __shared__ i32 pivots[max_width];
    const i64 item = blockIdx.x;
    T* const a = matrices + item * rows * columns;
    const auto at = [&](i32 i, i32 j) -> T& { return a[i64{i} * columns + j]; };

    // Rows stay in their threads, and only their places are exchanged.
    i32 place = first + team::rank();
    const bool has_row = place < rows;
    const i32 origin = has_row && first > 0 ? orders[item * rows + place] : place;
    T row[max_width];
    INGOT_UNROLL
    for (int j = 0; j < max_width; ++j) row[j] = has_row && j < width ? at(place, first + j) : T{};
    bool odd = false;
    i32 code = 0;

    INGOT_UNROLL
    for (int k = 0; k < max_width; ++k) {
      if (k >= width) break;
      const i32 step = first + k;
      candidate<real_of<T>> own{-1, step};
      if (has_row && place >= step) own.consider_entry(row[k], place);
      const auto [size, chosen] = team::best(own);
      place = place == chosen ? step : (place == step ? chosen : place);
      odd = odd != (chosen != step);
      if (place == step) {
        pivots[k] = chosen;
        INGOT_UNROLL
        for (int j = k; j < max_width; ++j) pivot_row[j] = row[j];
      }
      team::meet();
      if (size == 0 && code == 0) code = step + 1;
      if (size == 0 || place <= step) continue;
      row[k] = op::divide(row[k], pivot_row[k]);
      INGOT_UNROLL
      for (int j = k + 1; j < max_width; ++j)
        row[j] = plus_product(row[j], op::negative(row[k]), pivot_row[j]);
    }

    if (has_row) {
      orders[item * rows + place] = origin;
      INGOT_UNROLL
      for (int j = 0; j < max_width; ++j) {
        if (j < width) at(place, first + j) = row[j];
      }
    }
    if (team::rank() == 0) {
      signs[item] = odd != (first > 0 && signs[item] < 0) ? -1 : 1;
      if (first == 0 || codes[item] == 0) codes[item] = code;
    }
    team::for_each(0, columns - width, [&](i32 other) {
      const i32 j = other < first ? other : other + width;
      for (int k = 0; k < width; ++k) {
        if (pivots[k] != first + k) exchange(at(first + k, j), at(pivots[k], j));
      }
    });
  }
#endif
};

}  // namespace ingot::kernel::dense
