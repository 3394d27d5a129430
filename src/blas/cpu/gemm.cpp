#include "blas/cpu/gemm.hpp"

#include <cblas.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "blas/cpu/block_epilogue.hpp"
#include "blas/cpu/openblas_pieces.hpp"
#include "blas/cpu/openblas_threads.hpp"
#include "core/shape.hpp"
#include "fusion/kernel/convert.hpp"

namespace ingot::detail {
namespace {

using namespace kernel;
using namespace openblas_pieces;
using kernel::blas::matrices;

/// About how many multiply-adds take as long as fetching an element.
constexpr double fetch_cost = 16;
/// The most of c that a core's cache keeps beside OpenBLAS's packed operands.
constexpr i64 cached_bytes = 1 << 20;

template <class T>
struct routines;
#define INGOT_ROUTINES(T, prefix, rank_update)                \
  template <>                                                 \
  struct routines<T> {                                        \
    static constexpr auto gemm = cblas_##prefix##gemm;        \
    static constexpr auto gemv = cblas_##prefix##gemv;        \
    static constexpr auto gram = cblas_##prefix##rank_update; \
  };
INGOT_ROUTINES(f32, s, syrk)
INGOT_ROUTINES(f64, d, syrk)
INGOT_ROUTINES(c64, c, herk)
INGOT_ROUTINES(c128, z, herk)

/// Calls OpenBLAS for blocks of c.
template <class T>
class block_product {
 public:
  explicit block_product(const product_call& call)
      : call_(call),
        a_(blas_layout_of(call.a, call.m, call.k).value()),
        b_(blas_layout_of(call.b, call.k, call.n).value()),
        c_(blas_layout_of(call.c, call.m, call.n).value()),
        alpha_(call.finish.alpha.get<T>()),
        beta_(call.finish.beta.get<T>()) {}

  /// Whether c is a real multiple of a times its own adjoint, so that one triangle gives the other.
  bool is_gram() const {
    const matrices& a = call_.a;
    const matrices& b = call_.b;
    return a.first == b.first && call_.m == call_.n && a.row_stride == b.column_stride &&
           a.column_stride == b.row_stride && std::ranges::equal(a.batch_strides, b.batch_strides) &&
           (!kernel::is_complex<T> || (a.conjugated == a_.transposed && b.conjugated != a.conjugated)) &&
           convert<c128>(alpha_).im == 0 && !convert<bool>(beta_);
  }

  /// With an epilogue, it goes in parts that are still in cache for it, unless they would be too small to
  /// repay packing a and b again for each.
  void general(i64 item, interval rows, interval columns) const {
    if (call_.finish.is_linear()) return sum(item, rows, columns);
    const i64 side = std::max(static_cast<i64>(std::sqrt(cached_bytes / sizeof(T))), 2 * call_.k);
    const i64 down = divide_up(rows.length, side);
    const i64 across = divide_up(columns.length, side * side / std::clamp<i64>(rows.length, 1, side));
    for (i64 i = 0; i < down * across; ++i) {
      const interval some_rows = part_of(rows, i / across, down);
      const interval some_columns = part_of(columns, i % across, across);
      sum(item, some_rows, some_columns);
      finish(item, some_rows, some_columns);
    }
  }

  /// A block of a Gram matrix on or below the diagonal, and its mirror image.
  void mirrored(i64 item, interval rows, interval columns) const {
    if (rows.first == columns.first) {
      routines<T>::gram(CblasRowMajor, CblasLower, order_of(a_.transposed, call_.a.conjugated), rows.length,
                        call_.k, convert<c128>(alpha_).re, at(call_.a, item, rows.first, 0), a_.leading, 0,
                        at(call_.c, item, rows.first, rows.first), c_.leading);
    } else {
      sum(item, rows, columns);
    }
    T* c = at(call_.c, item, 0, 0);
    for (i64 top = rows.first; top < rows.first + rows.length; top += granule) {
      const i64 bottom = std::min(top + granule, rows.first + rows.length);
      for (i64 j = columns.first; j < std::min(columns.first + columns.length, bottom); ++j) {
        for (i64 i = std::max(top, j + 1); i < bottom; ++i) {
          T& image = c[j * c_.leading + i] = c[i * c_.leading + j];
          if constexpr (kernel::is_complex<T>) image.im = -image.im;
        }
      }
    }
    if (call_.finish.is_linear()) return;
    finish(item, rows, columns);
    if (rows.first != columns.first)
      finish(item, columns, rows);  // NOLINT(readability-suspicious-call-argument)
  }

 private:
  /// alpha a b + beta c.
  void sum(i64 item, interval rows, interval columns) const {
    const T* a = at(call_.a, item, rows.first, 0);
    const T* b = at(call_.b, item, 0, columns.first);
    T* c = at(call_.c, item, rows.first, columns.first);
    if (call_.n == 1 && !call_.b.conjugated) {
      by_vector(a, a_, call_.a.conjugated, rows.length, b, call_.b.row_stride, c, call_.c.row_stride);
    } else if (call_.m == 1 && !call_.a.conjugated) {
      by_vector(b, {b_.leading, !b_.transposed}, call_.b.conjugated, columns.length, a, call_.a.column_stride,
                c, call_.c.column_stride);
    } else {
      routines<T>::gemm(CblasRowMajor, order_of(a_.transposed, call_.a.conjugated),
                        order_of(b_.transposed, call_.b.conjugated), rows.length, columns.length, call_.k,
                        argument(alpha_), a, a_.leading, b, b_.leading, argument(beta_), c, c_.leading);
    }
  }

  void finish(i64 item, interval rows, interval columns) const {
    host::finish_in_place(call_, {item / call_.batch[1], item % call_.batch[1], rows.first, columns.first},
                          rows.length, columns.length);
  }

  T* at(const matrices& x, i64 item, i64 row, i64 column) const {
    return x.item<T>(item / call_.batch[1], item % call_.batch[1]) + row * x.row_stride +
           column * x.column_stride;
  }

  void by_vector(const T* matrix, blas_layout layout, bool conjugated, i64 rows, const T* x, i64 x_step, T* y,
                 i64 y_step) const {
    // Some releases of OpenBLAS scale y by a beta of 0, and so keep its NaNs.
    if (!convert<bool>(beta_)) {
      for (i64 i = 0; i < rows; ++i) y[i * y_step] = T{};
    }
    routines<T>::gemv(CblasRowMajor, order_of(layout.transposed, conjugated),
                      layout.transposed ? call_.k : rows, layout.transposed ? rows : call_.k,
                      argument(alpha_), matrix, layout.leading, x, std::max<i64>(x_step, 1), argument(beta_),
                      y, std::max<i64>(y_step, 1));
  }

  const product_call& call_;
  blas_layout a_;
  blas_layout b_;
  blas_layout c_;
  T alpha_;
  T beta_;
};

double item_work(const product_call& call) {
  const auto m = static_cast<double>(call.m);
  const auto n = static_cast<double>(call.n);
  const auto k = static_cast<double>(call.k);
  return (m * n * k + fetch_cost * (m * k + k * n + m * n)) * (ingot::is_complex(call.input) ? 4 : 1);
}

/// Whether so many equal pieces give every thread work, and leave no more than a tenth of their time idle.
bool is_balanced(i64 pieces, i64 threads) {
  return pieces >= threads && 10 * pieces >= 9 * threads * divide_up(pieces, threads);
}

/// The fewest pieces for each item that keep the threads busy: each piece packs its operands again.
i64 pieces_of_item(const product_call& call, i64 threads) {
  i64 pieces = 1;
  while (!is_balanced(call.items() * pieces, threads) &&
         static_cast<double>(pieces + 1) * piece_work <= item_work(call)) {
    ++pieces;
  }
  return pieces;
}

template <class T>
void multiply_blocks(const product_call& call, const block_product<T>& blocks, i64 threads, i64 grain) {
  i64 pieces = pieces_of_item(call, threads);
  // Too little work for all threads may still give a prime count, which makes only thin blocks.
  if (call.items() * pieces < threads) pieces = std::bit_floor(static_cast<u64>(pieces));
  // The squarest blocks read the least of a and b.
  i64 down = 1;
  const auto reads = [&](i64 rows) { return call.n * rows + call.m * (pieces / rows); };
  for (i64 rows = 2; rows <= pieces; ++rows) {
    if (pieces % rows == 0 && reads(rows) <= reads(down)) down = rows;
  }
  const i64 across = std::min(pieces / down, divide_up(call.n, granule));
  down = std::min(down, divide_up(call.m, granule));
  for_openblas_pieces(call.items() * down * across, grain, [&](i64 i) {
    blocks.general(i / (down * across), part_of(call.m, i / across % down, down),
                   part_of(call.n, i % across, across));
  });
}

/// On a grid of side x side blocks, a piece is one block below the diagonal, or two on it.
template <class T>
void multiply_triangle(const product_call& call, const block_product<T>& blocks, i64 threads, i64 grain) {
  i64 side = 1;
  const auto pieces = [&] { return divide_up(side * side, 2); };
  while (!is_balanced(call.items() * pieces(), threads) && (side + 1) * 2 * granule <= call.m) ++side;
  for_openblas_pieces(call.items() * pieces(), grain, [&](i64 i) {
    const auto block = [&](i64 row, i64 column) {
      blocks.mirrored(i / pieces(), part_of(call.m, row, side), part_of(call.m, column, side));
    };
    i64 place = i % pieces();
    for (i64 row = 1; row < side; place -= row++) {
      if (place < row) return block(row, place);
    }
    for (i64 row = 2 * place; row < std::min(2 * place + 2, side); ++row) block(row, row);
  });
}

template <class T>
void run(const product_call& call) {
  // Below these, the mirror image costs what the triangle saves.
  constexpr i64 least_gram_side = 96;
  constexpr i64 least_gram_depth = 128;
  const block_product<T> blocks(call);
  const auto grain = static_cast<i64>(piece_work / item_work(call)) + 1;
  if (call.m >= least_gram_side && call.k >= least_gram_depth && blocks.is_gram())
    return multiply_triangle(call, blocks, openblas_threads(), grain);
  multiply_blocks(call, blocks, openblas_threads(), grain);
}

}  // namespace

void openblas_gemm(const product_call& call) {
  report_product(call, "OpenBLAS");
  switch (call.input) {
    case float32: run<f32>(call); break;
    case float64: run<f64>(call); break;
    case complex64: run<c64>(call); break;
    default: run<c128>(call);
  }
}

}  // namespace ingot::detail
