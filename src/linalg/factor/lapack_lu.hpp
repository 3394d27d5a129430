#pragma once

#include <cblas.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include "core/shape.hpp"
#include "linalg/cpu/lapack.hpp"

namespace ingot::detail::dense {

/// getrf of one column-major matrix on Ingot's threads, each of which calls OpenBLAS alone. The threads of
/// OpenBLAS's own form spin on each other, and on a full host that can cost ten times the work.
template <class T>
class threaded_lu {
 public:
  static constexpr auto getrf =
      routine_for<T>(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work, LAPACKE_cgetrf_work, LAPACKE_zgetrf_work);

  threaded_lu(int rows, int columns, T* values, int leading, lapack_int* exchanges)
      : rows_(rows), columns_(columns), values_(values), leading_(leading), exchanges_(exchanges) {}

  /// Returns getrf's `info`.
  lapack_int run() {
    for_each_piece(1, [&](int /*only*/) { factor_panel(0); });
    for (int panel = 0; panel < steps_; panel += width_) {
      const int next = end_of(panel);
      const std::vector<int> edges = pieces_from(next);
      std::atomic<std::size_t> taken = 0;
      for_each_piece(std::min<std::int64_t>(cpu_threads(), std::ssize(edges) - 1), [&](int /*thread*/) {
        for (std::size_t piece = taken++; piece + 1 < edges.size(); piece = taken++) {
          update(panel, edges[piece], edges[piece + 1]);
          // The next panel is factored while the other threads update the rest.
          if (piece == 0 && next < steps_) factor_panel(next);
        }
      });
    }
    for_each_piece(divide_up(steps_, width_) - 1, [&](int piece) {
      exchange(piece * width_, end_of(piece * width_), end_of(piece * width_), steps_);
    });
    return info_;
  }

 private:
  template <class Piece>
  static void for_each_piece(std::int64_t count, const Piece& piece) {
    for_each_on_openblas(count, 1, [&](std::int64_t i) { piece(static_cast<int>(i)); });
  }

  T* at(int row, int column) const { return values_ + row + std::int64_t{leading_} * column; }
  int end_of(int panel) const { return panel + std::min(width_, steps_ - panel); }

  /// The columns at which to cut an update. The next panel comes first, and then ever narrower pieces, so
  /// that the threads end together.
  std::vector<int> pieces_from(int next) const {
    constexpr int narrowest = 48;
    std::vector<int> edges{next};
    if (next < steps_) edges.push_back(end_of(next));
    while (const int left = columns_ - edges.back())
      edges.push_back(edges.back() +
                      std::min(left, std::max(left / (cpu_threads() + 1) / 16 * 16, narrowest)));
    return edges;
  }

  void factor_panel(int first) {
    const int end = end_of(first);
    const lapack_int code =
        getrf(LAPACK_COL_MAJOR, rows_ - first, end - first, at(first, first), leading_, exchanges_ + first);
    if (info_ == 0 && code > 0) info_ = first + code;
    for (int i = first; i < end; ++i) exchanges_[i] += first;
  }

  /// Makes the exchanges of some steps in some columns.
  void exchange(int first_column, int end_column, int first_step, int end_step) const {
    routine_for<T>(LAPACKE_slaswp_work, LAPACKE_dlaswp_work, LAPACKE_claswp_work, LAPACKE_zlaswp_work)(
        LAPACK_COL_MAJOR, end_column - first_column, at(0, first_column), leading_, first_step + 1, end_step,
        exchanges_, 1);
  }

  /// Takes a factored panel out of the columns from `first` up to `end`.
  void update(int panel, int first, int end) const {
    const int below = end_of(panel);
    const T one = 1;
    const T minus_one = -1;
    // CBLAS takes real numbers by value, and complex ones by address.
    const auto number = [](const T& x) {
      if constexpr (is_complex(dtype_of<T>)) {
        return &x;
      } else {
        return x;
      }
    };
    exchange(first, end, panel, below);
    routine_for<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm)(
        CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, below - panel, end - first,
        number(one), at(panel, panel), leading_, at(panel, first), leading_);
    routine_for<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
        CblasColMajor, CblasNoTrans, CblasNoTrans, rows_ - below, end - first, below - panel,
        number(minus_one), at(below, panel), leading_, at(panel, first), leading_, number(one),
        at(below, first), leading_);
  }

  int rows_;
  int columns_;
  T* values_;
  int leading_;
  lapack_int* exchanges_;
  int steps_ = std::min(rows_, columns_);
  /// Wider panels make quicker products, as long as factoring one hides behind them.
  int width_ =
      std::clamp(static_cast<int>(std::bit_floor<unsigned>(columns_ / (3 * cpu_threads() + 4))), 32, 256);
  lapack_int info_ = 0;
};

}  // namespace ingot::detail::dense
