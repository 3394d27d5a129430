#pragma once

#include <cblas.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include "core/shape.hpp"
#include "linalg/cpu/lapack.hpp"

// LU and Cholesky of one large matrix on Ingot's threads, each of which calls OpenBLAS alone. The threads of
// OpenBLAS's own forms spin on each other, and on a full host that can cost ten times the work.
namespace ingot::detail::dense {

/// The order of work in an elimination by panels of columns.
class panel_schedule {
 public:
  /// A piece of an update takes at most one part in `parts` of the columns that are left.
  panel_schedule(int steps, int columns, int parts) : steps_(steps), columns_(columns), parts_(parts) {}

  static bool suits(std::int64_t matrices, int steps) {
    return steps >= 192 && 2 * matrices <= cpu_threads();
  }

  int end_of(int panel) const { return panel + std::min(width_, steps_ - panel); }

  /// factor(panel) says whether to go on. update(panel, first, end) takes a factored panel out of some
  /// columns.
  template <class Factor, class Update>
  void run(const Factor& factor, const Update& update) const {
    bool goes_on = true;
    for_each_on_openblas(1, 1, [&](std::int64_t /*only*/) { goes_on = factor(0); });
    for (int panel = 0; goes_on && panel < steps_; panel += width_) {
      const int next = end_of(panel);
      const std::vector<int> edges = pieces_from(next);
      std::atomic<std::size_t> taken = 0;
      const auto threads = std::min<std::int64_t>(cpu_threads(), std::ssize(edges) - 1);
      for_each_on_openblas(threads, 1, [&](std::int64_t /*thread*/) {
        for (std::size_t piece = taken++; piece + 1 < edges.size(); piece = taken++) {
          update(panel, edges[piece], edges[piece + 1]);
          // The next panel is factored while the other threads update the rest.
          if (piece == 0 && next < steps_) goes_on = factor(next);
        }
      });
    }
  }

  template <class Visit>
  void for_each_panel(const Visit& visit) const {
    for_each_on_openblas(divide_up(steps_, width_), 1,
                         [&](std::int64_t i) { visit(static_cast<int>(i) * width_); });
  }

 private:
  /// The columns at which to cut an update. The next panel comes first, and then ever narrower pieces, so
  /// that the threads end together.
  std::vector<int> pieces_from(int next) const {
    constexpr int narrowest = 48;
    std::vector<int> edges{next};
    if (next < steps_) edges.push_back(end_of(next));
    while (const int left = columns_ - edges.back())
      edges.push_back(edges.back() + std::min(left, std::max(left / parts_ / 16 * 16, narrowest)));
    return edges;
  }

  int steps_;
  int columns_;
  int parts_;
  /// Wider panels make quicker products, as long as factoring one hides behind them.
  int width_ =
      std::clamp(static_cast<int>(std::bit_floor<unsigned>(columns_ / (3 * cpu_threads() + 4))), 32, 256);
};

/// A matrix as CBLAS takes it, and the calls on its blocks that both eliminations make.
template <class T>
struct panel_matrix {
  static constexpr T one = 1;
  static constexpr T minus_one = -1;

  T* values;
  int leading;
  CBLAS_ORDER order;

  T* at(std::int64_t row, std::int64_t column) const {
    return values + (order == CblasColMajor ? row + leading * column : row * leading + column);
  }

  /// CBLAS takes real numbers by value, and complex ones by address.
  static auto number(const T& x) {
    if constexpr (is_complex(dtype_of<T>)) {
      return &x;
    } else {
      return x;
    }
  }

  void solve_lower(CBLAS_SIDE side, CBLAS_TRANSPOSE turn, CBLAS_DIAG diagonal, int m, int n, const T* a,
                   T* b) const {
    routine_for<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm)(
        order, side, CblasLower, turn, diagonal, m, n, number(one), a, leading, b, leading);
  }

  void subtract_product(CBLAS_TRANSPOSE of_b, int m, int n, int k, const T* a, const T* b, T* c) const {
    routine_for<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(order, CblasNoTrans, of_b, m, n, k,
                                                                       number(minus_one), a, leading, b,
                                                                       leading, number(one), c, leading);
  }
};

/// Both return LAPACK's `info`.
template <class T>
lapack_int getrf(int rows, int columns, T* values, int leading, lapack_int* exchanges) {
  return routine_for<T>(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work, LAPACKE_cgetrf_work, LAPACKE_zgetrf_work)(
      LAPACK_COL_MAJOR, rows, columns, values, leading, exchanges);
}

template <class T>
lapack_int potrf(int n, T* values, int leading, bool column_major) {
  return routine_for<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work, LAPACKE_cpotrf_work, LAPACKE_zpotrf_work)(
      LAPACK_COL_MAJOR, column_major ? 'L' : 'U', n, values, leading);
}

template <class T>
lapack_int getrf_by_panels(int rows, int columns, T* values, int leading, lapack_int* exchanges) {
  const panel_matrix<T> a{values, leading, CblasColMajor};
  const int steps = std::min(rows, columns);
  const panel_schedule panels(steps, columns, cpu_threads() + 1);
  const auto exchange = [&](int first_column, int end_column, int first_step, int end_step) {
    routine_for<T>(LAPACKE_slaswp_work, LAPACKE_dlaswp_work, LAPACKE_claswp_work, LAPACKE_zlaswp_work)(
        LAPACK_COL_MAJOR, end_column - first_column, a.at(0, first_column), leading, first_step + 1, end_step,
        exchanges, 1);
  };
  lapack_int info = 0;
  panels.run(
      [&](int panel) {
        const int end = panels.end_of(panel);
        const lapack_int code =
            getrf(rows - panel, end - panel, a.at(panel, panel), leading, exchanges + panel);
        if (info == 0 && code > 0) info = panel + code;
        for (int i = panel; i < end; ++i) exchanges[i] += panel;
        return true;
      },
      [&](int panel, int first, int end) {
        const int below = panels.end_of(panel);
        exchange(first, end, panel, below);
        a.solve_lower(CblasLeft, CblasNoTrans, CblasUnit, below - panel, end - first, a.at(panel, panel),
                      a.at(panel, first));
        a.subtract_product(CblasNoTrans, rows - below, end - first, below - panel, a.at(below, panel),
                           a.at(panel, first), a.at(below, first));
      });
  panels.for_each_panel([&](int panel) {
    if (const int end = panels.end_of(panel); end < steps) exchange(panel, end, end, steps);
  });
  return info;
}

template <class T>
lapack_int potrf_by_panels(int n, T* values, int leading, bool column_major) {
  const panel_matrix<T> a{values, leading, column_major ? CblasColMajor : CblasRowMajor};
  constexpr CBLAS_TRANSPOSE adjoint = is_complex(dtype_of<T>) ? CblasConjTrans : CblasTrans;
  // The first columns of a triangle are twice the mean height.
  const panel_schedule panels(n, n, 2 * cpu_threads() + 1);
  lapack_int info = 0;
  panels.run(
      [&](int panel) {
        const int below = panels.end_of(panel);
        if (const lapack_int code = potrf(below - panel, a.at(panel, panel), leading, column_major); code > 0)
          info = panel + code;
        if (info == 0 && below < n)
          a.solve_lower(CblasRight, adjoint, CblasNonUnit, n - below, below - panel, a.at(panel, panel),
                        a.at(below, panel));
        return info == 0;
      },
      [&](int panel, int first, int end) {
        const int terms = panels.end_of(panel) - panel;
        routine_for<T>(cblas_ssyrk, cblas_dsyrk, cblas_cherk, cblas_zherk)(
            a.order, CblasLower, CblasNoTrans, end - first, terms, -1, a.at(first, panel), leading, 1,
            a.at(first, first), leading);
        if (end < n)
          a.subtract_product(adjoint, n - end, end - first, terms, a.at(end, panel), a.at(first, panel),
                             a.at(end, first));
      });
  return info;
}

}  // namespace ingot::detail::dense
