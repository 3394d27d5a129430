#pragma once

#include "iterative/kernel/vectors.hpp"

namespace ingot::kernel::krylov {

/// Inner products with the shadow vectors. Those are never stored: element i of each is a byte of a hash of
/// i.
template <class W>
struct shadow_sums {
  W at[group_size];

  /// It may add to more than the first `count`.
  template <class X>
  INGOT_FN void add(i64 i, X value, [[maybe_unused]] int count) {
    u64 bits = static_cast<u64>(i + 1) * 0x9e3779b97f4a7c15UL;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
    bits ^= bits >> 31;
    INGOT_UNROLL
    for (int j = 0; j < group_size; ++j) {
#ifdef __CUDACC__
      if (j == group_size / 2 && count <= j) break;
#endif
      // 256 and the byte, as the leading bits of a fraction, cost less than a conversion.
      const f64 shadow = bit_cast<f64>(0x4070000000000000UL | (bits >> 8 * j & 255) << 44) - 383.5;
      add_to(at[j], shadow * as<W>(value));
    }
  }
};

/// They start as zeros. With P the shadows, f = P* r, and m = P* G, which is lower triangular.
template <class W>
struct idr_scalars {
  W m[group_size][group_size];
  W f[group_size];
  /// The factors of the columns from the present one on.
  W c[group_size];
  /// The factors of the earlier columns.
  W alpha[group_size];
  W omega;
  /// The length of the present step.
  W beta;

  /// Solves rows and columns `first` up to `end` of m.
  INGOT_FN void substitute(int first, int end, const W* side, W* solution) const {
    for (int row = first; row < end; ++row) {
      W left = side[row];
      for (int j = first; j < row; ++j) left = left - m[row][j] * solution[j];
      solution[row] = left / m[row][row];
    }
  }
};

/// u = omega z + the sum of c[j] vectors[j], of which u is the first.
template <class X>
struct idr_direction : plain_pass {
  static constexpr const char* source = "iterative/kernel/idr.hpp";
  static constexpr int batch = 1;
  const idr_scalars<wide<X>>* s;
  int column;
  const X* z;
  combination<X> terms;
  X* u;
  X omega{};

  struct fetched {
    X z;
    pack<X, group_size> terms;
  };

  INGOT_FN void begin(const control& /*run*/) {
    omega = as<X>(s->omega);
    terms.begin(s->c + column);
  }
  INGOT_FN fetched fetch(i64 i) const { return {load<X>(z + i), terms.vectors.fetch(i)}; }
  INGOT_FN void update(i64 i, const fetched& in, sums& /*total*/) const {
    store(u + i, omega * in.z + terms.of(in.terms));
  }
};

/// From P* g: the alphas that make g orthogonal to the earlier shadows, its column of m, and beta.
template <class X>
struct idr_project : plain_pass {
  static constexpr const char* source = "iterative/kernel/idr.hpp";
  using W = wide<X>;
  using sums = shadow_sums<W>;
  idr_scalars<W>* s;
  int column;
  int shadows;
  const X* g;

  INGOT_FN X fetch(i64 i) const { return load<X>(g + i); }
  INGOT_FN void update(i64 i, X in, sums& total) const { total.add(i, in, shadows); }
  INGOT_FN void conclude(const control& run, const sums& total) const {
    s->substitute(0, column, total.at, s->alpha);
    for (int row = column; row < shadows; ++row) {
      W left = total.at[row];
      for (int j = 0; j < column; ++j) left = left - s->m[row][j] * s->alpha[j];
      s->m[row][column] = left;
    }
    if (run.can_divide(s->f[column], s->m[column][column])) s->beta = s->f[column] / s->m[column][column];
  }
};

/// f for the first residual.
template <class X>
struct idr_start : plain_pass {
  static constexpr const char* source = "iterative/kernel/idr.hpp";
  using sums = shadow_sums<wide<X>>;
  idr_scalars<wide<X>>* s;
  const X* r;

  INGOT_FN X fetch(i64 i) const { return load<X>(r + i); }
  INGOT_FN void update(i64 i, X in, sums& total) const { total.add(i, in, group_size); }
  INGOT_FN void conclude(const control& /*run*/, const sums& total) const {
    for (int j = 0; j < group_size; ++j) s->f[j] = total.at[j];
  }
};

/// x += length u and r -= length g, where u may be r. It finds f, and c from `next_column` on.
template <class X>
struct idr_step : plain_pass {
  static constexpr const char* source = "iterative/kernel/idr.hpp";
  static constexpr int batch = 2;
  using W = wide<X>;
  idr_scalars<W>* s;
  const W* length;
  int next_column;
  int shadows;
  /// Up to which column m is known.
  int columns;
  const X* u;
  const X* g;
  X* r;
  moving_iterate<X> x;
  X own_length{};

  struct sums {
    shadow_sums<W> f;
    f64 rr;
  };

  INGOT_FN void begin(const control& run) {
    x.begin(run);
    own_length = as<X>(*length);
  }
  INGOT_FN pack<X, 4> fetch(i64 i) const {
    return {load<X>(x.from + i), load<X>(u + i), load<X>(r + i), load<X>(g + i)};
  }
  INGOT_FN void update(i64 i, pack<X, 4> in, sums& total) const {
    const X left = in.at[2] - own_length * in.at[3];
    store(x.to + i, in.at[0] + own_length * in.at[1]);
    store(r + i, left);
    total.f.add(i, left, shadows);
    total.rr += square(left);
  }
  INGOT_FN void conclude(const control& run, const sums& total) const {
    for (int j = 0; j < group_size; ++j) s->f[j] = total.f.at[j];
    s->substitute(next_column, columns, s->f, s->c);
    run.record(libm::sqrt(total.rr));
  }
};

}  // namespace ingot::kernel::krylov
