#pragma once

#include "blas/kernel/paired_axes.hpp"
#include "blas/kernel/plus_product.hpp"
#include "blas/kernel/product.hpp"
#include "fusion/kernel/complex_ops.hpp"

// trmm and trsm for batches of small triangles.
namespace ingot::kernel::blas {

/// The greatest order at which a GPU thread holds a column in registers, and its kernel compiles quickly.
constexpr int max_small_order(bool complex) { return complex ? 16 : 32; }

/// b = alpha a b, or the same with a's inverse, for each item. Every a is lower triangular.
struct small_triangular {
  const void* a;
  void* b;
  i64 a_row_stride;
  i64 a_column_stride;
  i64 b_row_stride;
  i64 b_column_stride;
  i64 columns;
  i64 count;
  number alpha;
  bool scales;
  bool unit_diagonal;
  bool conjugated;
  /// Of a, and then of b.
  paired_axes items;

  /// conj(a) b is conj(a conj(b)), so a is read as it is, and b conjugated on the way in and out.
  template <class T>
  INGOT_FN T mirrored(T x) const {
    if constexpr (is_complex<T>) x.im = conjugated ? -x.im : x.im;
    return x;
  }

  template <class T>
  INGOT_FN T prepared(T x) const {
    return mirrored(scales ? op::multiply(alpha.get<T>(), x) : x);
  }
};

#ifdef __CUDACC__
#define INGOT_UNROLL_ON_GPU INGOT_UNROLL
#else
#define INGOT_UNROLL_ON_GPU
#endif

/// Multiplies `Width` columns by the lower triangle entry(i, j), or solves with it, in place.
template <bool Solve, class T, int Width, class Entry>
INGOT_FN void apply_triangle(int order, bool unit_diagonal, Entry entry, pack<T, Width>* rows) {
  INGOT_UNROLL_ON_GPU
  for (int done = 0; done < order; ++done) {
    const int i = Solve ? done : order - 1 - done;
    pack<T, Width> row = rows[i];
    if (!Solve && !unit_diagonal) {
      for (T& x : row.at) x = op::multiply(entry(i, i), x);
    }
    INGOT_UNROLL_ON_GPU
    for (int j = 0; j < i; ++j) {
      const T factor = Solve ? op::negative(entry(i, j)) : entry(i, j);
      for (int w = 0; w < Width; ++w) row.at[w] = plus_product(row.at[w], factor, rows[j].at[w]);
    }
    if (Solve && !unit_diagonal) {
      for (T& x : row.at) x = op::divide(x, entry(i, i));
    }
    rows[i] = row;
  }
}

#undef INGOT_UNROLL_ON_GPU

/// How a GPU's blocks divide the work: each takes 2^width_bits columns of `items` items, a thread a column.
struct triangular_blocks {
  static constexpr int threads = 128;

  int items;
  int width_bits;
  i64 blocks_across;
  /// Whether b goes through shared memory, because neighbouring threads' columns are far apart.
  bool staged;
  small_triangular work;

  /// The room for one packed triangle. An odd count of 16-byte loads keeps threads off each other's banks.
  static constexpr int triangle_bytes(int order, int element_bytes) {
    return ((order * (order + 1) / 2 * element_bytes + 15) / 16 | 1) * 16;
  }
  /// The same for a staged column, in elements.
  static constexpr int column_pitch(int order) { return order | 1; }
};

}  // namespace ingot::kernel::blas
