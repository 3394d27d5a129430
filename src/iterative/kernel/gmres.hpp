#pragma once

#include "iterative/kernel/vectors.hpp"

namespace ingot::kernel::krylov {

/// The small dense arrays of a cycle. Triangles are packed by columns.
template <class W>
struct arnoldi {
  /// The inner products of the basis vectors with each other, which are all but zero off the diagonal.
  W* gram;
  /// The Hessenberg matrix, made triangular by rotations.
  W* triangle;
  /// The inner products of the basis vectors with the new vector.
  W* inners;
  W* cosines;
  W* sines;
  /// The first residual, rotated likewise.
  W* side;
  /// Of what is left of the new vector.
  f64* squared_norm;

  static constexpr INGOT_FN i64 at(i64 row, i64 column) { return column * (column + 1) / 2 + row; }
};

/// The inner products of a group of the basis with w, and with the newest basis vector.
template <class X>
struct gmres_project : plain_pass {
  static constexpr const char* source = "iterative/kernel/gmres.hpp";
  static constexpr int resident_blocks = 3;
  static constexpr int batch = 1;
  using W = wide<X>;
  arnoldi<W> small;
  vector_group<X> basis;
  int first;
  const X* newest;
  const X* w;

  struct sums {
    W with_w[group_size];
    W with_newest[group_size];
  };
  struct fetched {
    pack<X, group_size> basis;
    X newest;
    X w;
  };

  INGOT_FN fetched fetch(i64 i) const { return {basis.fetch(i), load<X>(newest + i), load<X>(w + i)}; }
  INGOT_FN void update(i64 /*i*/, const fetched& in, sums& total) const {
    INGOT_UNROLL
    for (int j = 0; j < group_size; ++j) {
      add_to(total.with_w[j], inner(in.basis.at[j], in.w));
      add_to(total.with_newest[j], inner(in.basis.at[j], in.newest));
    }
  }
  INGOT_FN void conclude(const control& run, const sums& total) const {
    INGOT_UNROLL
    for (int j = 0; j < group_size; ++j) {
      if (j >= basis.count) break;
      small.inners[first + j] = total.with_w[j];
      small.gram[small.at(first + j, run.iteration)] = total.with_newest[j];
    }
  }
};

/// The new column h = (2 I - gram) inners, a row at a time.
template <class W>
struct gmres_correct {
  static constexpr const char* source = "iterative/kernel/gmres.hpp";
  arnoldi<W> small;
  control run;

  INGOT_FN void operator()(i64 row) const {
    if (run.stopped()) return;
    W excess{};
    for (i64 j = 0; j <= run.iteration; ++j) {
      const W entry = j < row ? op::conj(small.gram[small.at(j, row)]) : small.gram[small.at(row, j)];
      add_to(excess, (j == row ? entry - as<W>(1.0) : entry) * small.inners[j]);
    }
    small.triangle[small.at(row, run.iteration)] = small.inners[row] - excess;
  }
};

/// Scales w to the next basis vector, and rotates the new column, which gives the residual.
template <class X>
struct gmres_extend : plain_pass {
  static constexpr const char* source = "iterative/kernel/gmres.hpp";
  using W = wide<X>;
  /// Nothing is summed, but only a pass with sums concludes.
  using sums = f64;
  arnoldi<W> small;
  X* w;
  f64 scale = 0;

  INGOT_FN void begin(const control& /*run*/) {
    scale = *small.squared_norm > 0 ? 1 / libm::sqrt(*small.squared_norm) : 0;
  }
  INGOT_FN X fetch(i64 i) const { return load<X>(w + i); }
  INGOT_FN void update(i64 i, X in, sums& /*total*/) const { store(w + i, as<X>(scale * as<W>(in))); }

  INGOT_FN void conclude(const control& run, sums /*total*/) const {
    const int k = run.iteration;
    W* const column = small.triangle + small.at(0, k);
    W carried = column[0];
    f64 above = 0;
    for (int j = 0; j < k; ++j) {
      const W next = column[j + 1];
      const W turned = op::conj(small.cosines[j]) * carried + small.sines[j] * next;
      carried = small.cosines[j] * next - small.sines[j] * carried;
      column[j] = turned;
      above += square(turned);
    }
    const f64 length = libm::sqrt(square(carried) + *small.squared_norm);
    if (!is_finite(length + above)) return run.stop(verdict::not_finite);
    // The new column depends on the others, so the matrix is singular on the space so far.
    if (length <= run.rounding * libm::sqrt(above)) return run.stop(verdict::breakdown);
    const W cosine = (1 / length) * carried;
    const f64 sine = libm::sqrt(*small.squared_norm) / length;
    const W side = k == 0 ? as<W>(run.first_residual) : small.side[k];
    column[k] = as<W>(length);
    small.cosines[k] = cosine;
    small.sines[k] = as<W>(sine);
    small.side[k] = op::conj(cosine) * side;
    small.side[k + 1] = -sine * side;
    run.record(sine * op::abs(side));
  }
};

/// Replaces the side with minus the solution of the triangular system. One thread runs it.
template <class W>
struct gmres_substitute {
  static constexpr const char* source = "iterative/kernel/gmres.hpp";
  arnoldi<W> small;
  int columns;

  INGOT_FN void operator()(i64 /*only*/) const {
    for (int row = columns - 1; row >= 0; --row) {
      W sum = small.side[row];
      for (int j = row + 1; j < columns; ++j) add_to(sum, small.triangle[small.at(row, j)] * small.side[j]);
      small.side[row] = (-1 / op::real(small.triangle[small.at(row, row)])) * sum;
    }
  }
};

}  // namespace ingot::kernel::krylov
