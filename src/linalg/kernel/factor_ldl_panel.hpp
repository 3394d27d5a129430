#pragma once

#include "fusion/kernel/convert.hpp"
#include "linalg/kernel/factor_team.hpp"

namespace ingot::kernel::dense {

/// Bunch and Kaufman's pivoting on a panel of columns of each matrix, as in LAPACK's lasyf and lahef, but
/// with whole rows exchanged, so that L is triangular. The rest of the matrix still lacks the product of
/// the panel of L and the mirrored panel of L D. A 2 x 2 pivot may take one column past the panel's end.
template <class T>
struct ldl_panel {
  static constexpr const char* source = "linalg/kernel/factor_ldl_panel.hpp";
  static constexpr int threads = 512;
  using real = real_of<T>;

  /// Column-major lower triangles. L replaces them, but for their diagonals, which become D's.
  T* matrices;
  /// For each matrix, `room` columns of L and then of L D. They start as zeros.
  T* panels;
  i32* orders;
  /// The other column of each row's block of D, or its own in a 1 x 1 block. They start as their own.
  i32* partners;
  /// D's entries at the partners. They start as zeros.
  T* couplings;
  i32* codes;
  i32 n;
  i32 first;
  i32 end;
  i32 room;
  bool hermitian;
  i64 item = 0;

  INGOT_FN T& a(i32 i, i32 j) const { return matrices[(item * n + j) * n + i]; }
  INGOT_FN T& l(i32 i, i32 slot) const { return panels[(2 * item * room + slot) * n + i]; }
  INGOT_FN T& ld(i32 i, i32 slot) const { return l(i, room + slot); }
  INGOT_FN T mirrored(T x) const { return hermitian ? op::conj(x) : x; }

  /// Brings column j, from row k down, up to date in a slot of L D, and finds its largest other entry.
  INGOT_FN candidate<real> fetch(i32 k, i32 j, i32 slot) const {
    const i32 done = k - first;
    const auto stale = [&](i32 i) { return i >= j ? a(i, j) : mirrored(a(j, i)); };
    const auto weight = [&](i32 t) { return op::negative(mirrored(ld(j, t))); };
#ifdef __CUDACC__
    team::for_each(k, n, [&](i32 i) {
      T sum = stale(i);
#pragma unroll 8
      for (i32 t = 0; t < done; ++t) sum = plus_product(sum, l(i, t), weight(t));
      ld(i, slot) = sum;
    });
#else
    T* const sums = &ld(0, slot);
    for (i32 i = k; i < n; ++i) sums[i] = stale(i);
    for (i32 t = 0; t < done; ++t) {
      const T factor = weight(t);
      const T* const column = &l(0, t);
      for (i32 i = k; i < n; ++i) sums[i] = plus_product(sums[i], column[i], factor);
    }
#endif
    candidate<real> own{0, k};
    team::for_each(k, n, [&](i32 i) {
      if (i != j) own.consider_entry(ld(i, slot), i);
      if (i == j && hermitian) ld(i, slot) = convert<T>(op::real(ld(i, slot)));
    });
    return team::best(own);
  }

  struct pivot {
    i32 row;
    i32 size;
  };

  /// Leaves the pivot's columns in the next slots of L D.
  INGOT_FN pivot choose_pivot(i32 k) const {
    constexpr auto alpha = static_cast<real>(0.6403882032022076);  // (1 + sqrt(17)) / 8 bounds growth best
    const i32 slot = k - first;
    const candidate<real> below = fetch(k, k, slot);
    const real corner = pivot_size(ld(k, slot));
    team::meet();
    if (!(corner < alpha * below.size)) return {k, 1};
    const real across = fetch(k, below.row, slot + 1).size;
    const real far_corner = pivot_size(ld(below.row, slot + 1));
    team::meet();
    if (corner > 0 && corner >= alpha * below.size * (below.size / across)) return {k, 1};
    if (far_corner < alpha * across) return {below.row, 2};
    team::for_each(k, n, [&](i32 i) { ld(i, slot) = ld(i, slot + 1); });
    team::meet();
    return {below.row, 1};
  }

  /// Exchanges index `near`, whose column has been fetched, with a later one.
  INGOT_FN void exchange_indices(i32 k, i32 near, i32 far) const {
    team::for_each(near + 1, n, [&](i32 i) {
      if (i < far) {
        a(far, i) = mirrored(a(i, near));
      } else {
        a(i, far) = a(i == far ? near : i, near);
      }
    });
    team::for_each(0, k, [&](i32 j) { exchange(a(near, j), a(far, j)); });
    team::for_each(0, 2 * room, [&](i32 slot) { exchange(l(near, slot), l(far, slot)); });
    if (team::rank() == 0) exchange(orders[item * n + near], orders[item * n + far]);
    team::meet();
  }

  INGOT_FN void eliminate_one(i32 k) const {
    const i32 slot = k - first;
    const T d = ld(k, slot);
    const bool is_zero = pivot_size(d) == 0;
    team::for_each(k + 1, n,
                   [&](i32 i) { a(i, k) = l(i, slot) = is_zero ? T{} : op::divide(ld(i, slot), d); });
    if (team::rank() != 0) return;
    a(k, k) = d;
    if (is_zero && codes[item] == 0) codes[item] = k + 1;
  }

  /// The block is divided by its entries off the diagonal, which are its largest, so that nothing overflows.
  INGOT_FN void eliminate_two(i32 k) const {
    const i32 slot = k - first;
    const T under = ld(k + 1, slot);
    const T over = mirrored(under);
    const T top = op::divide(ld(k, slot), over);
    const T bottom = op::divide(ld(k + 1, slot + 1), under);
    const T determinant = plus_product(convert<T>(-1.0), top, bottom);
    const T left_scale = op::multiply(determinant, over);
    const T right_scale = op::multiply(determinant, under);
    team::for_each(k + 2, n, [&](i32 i) {
      const T left = ld(i, slot);
      const T right = ld(i, slot + 1);
      a(i, k) = l(i, slot) = op::divide(plus_product(op::negative(right), left, bottom), left_scale);
      a(i, k + 1) = l(i, slot + 1) = op::divide(plus_product(op::negative(left), right, top), right_scale);
    });
    if (team::rank() != 0) return;
    a(k, k) = ld(k, slot);
    a(k + 1, k) = T{};
    a(k + 1, k + 1) = ld(k + 1, slot + 1);
    partners[item * n + k] = k + 1;
    partners[item * n + k + 1] = k;
    couplings[item * n + k] = over;
    couplings[item * n + k + 1] = under;
  }

  INGOT_FN void factor(i64 which) const {
    ldl_panel own = *this;
    own.item = which;
    if (partners[which * n + first] < first) ++own.first;
    i32 k = own.first;
    while (k < end) {
      const pivot chosen = own.choose_pivot(k);
      const i32 last = k + chosen.size - 1;
      if (chosen.row != last) own.exchange_indices(k, last, chosen.row);
      chosen.size == 1 ? own.eliminate_one(k) : own.eliminate_two(k);
      team::meet();
      k += chosen.size;
    }
    // A column past the end is finished, and the product must leave it alone.
    if (k > end) team::for_each(0, room, [&](i32 slot) { own.ld(end, slot) = T{}; });
  }

#ifdef __CUDACC__
  INGOT_FN void operator()() const { factor(blockIdx.x); }
#endif
};

}  // namespace ingot::kernel::dense
