#pragma once

#include "linalg/kernel/small_problem.hpp"

// Factorisations of a matrix that one thread holds. On the GPU the order is a constant, the loops unroll and
// the matrix stays in registers; on the CPU the order is a variable and each entry a vector.
namespace ingot::kernel::small {

/// A square, column-major matrix.
template <class T>
struct square {
  T* entries;
  int order;
  int pitch;

  INGOT_FN T& operator()(int i, int j) const { return entries[j * pitch + i]; }
};

/// The sum of each row's largest magnitude, on a scale that cannot overflow.
template <class T>
INGOT_FN real_of<T> sum_of_row_peaks(square<T> a, bool upper_only) {
  real_of<T> sum{};
  INGOT_SMALL_LOOP
  for (int i = 0; i < a.order; ++i) {
    real_of<T> peak{};
    INGOT_SMALL_LOOP
    for (int j = upper_only ? i : 0; j < a.order; ++j) peak = larger(peak, magnitude(a(i, j)));
    sum += peak / max_order;
  }
  return sum;
}

/// Exchanges entries k and `chosen` of a column, with no index that varies.
template <class T, class Word>
INGOT_FN void exchange(T* column, int order, int k, Word chosen) {
  const T leaving = column[k];
  T arriving = leaving;
  INGOT_SMALL_LOOP
  for (int i = k + 1; i < order; ++i) {
    const T entry = column[i];
    arriving = pick(chosen == i, entry, arriving);
    column[i] = pick(chosen == i, leaving, entry);
  }
  column[k] = arriving;
}

template <class T>
struct elimination {
  real_of<T> sign;
  /// The first pivot that is zero, counted from 1.
  word_of<T> code;
};

/// LU with partial pivoting, in place. Row i of L U is row row_order[i] of the matrix.
template <class T>
INGOT_FN elimination<T> eliminate(square<T> a, word_of<T>* row_order, divisor<T>* pivots) {
  using word = word_of<T>;
  const int n = a.order;
  elimination<T> result{one<real_of<T>>(), word{}};
  INGOT_SMALL_LOOP
  for (int i = 0; i < n; ++i) row_order[i] = word{} + i;
  INGOT_SMALL_LOOP
  for (int k = 0; k < n; ++k) {
    word chosen = word{} + k;
    word best = pivot_key(a(k, k));
    INGOT_SMALL_LOOP
    for (int i = k + 1; i < n; ++i) {
      const word key = pivot_key(a(i, k));
      chosen = pick(key > best, word{} + i, chosen);
      best = pick(key > best, key, best);
    }
    result.sign = pick(chosen == k, result.sign, -result.sign);
    result.code = pick((best | result.code) == 0, word{} + (k + 1), result.code);
    exchange(row_order, n, k, chosen);
    INGOT_SMALL_LOOP
    for (int j = 0; j < n; ++j) exchange(&a(0, j), n, k, chosen);

    const divisor<T> pivot = divisor<T>::of(pick(best == 0, one<T>(), a(k, k)));
    pivots[k] = pivot;
    INGOT_SMALL_LOOP
    for (int i = k + 1; i < n; ++i) a(i, k) = pivot.divide(a(i, k));
    INGOT_SMALL_LOOP
    for (int j = k + 1; j < n; ++j) {
      const T above = a(k, j);
      INGOT_SMALL_LOOP
      for (int i = k + 1; i < n; ++i) a(i, j) = minus_product(a(i, j), a(i, k), above);
    }
  }
  return result;
}

/// Solves with L and then U, in place.
template <class T>
INGOT_FN void substitute(square<T> lu, const divisor<T>* pivots, T* x) {
  INGOT_SMALL_LOOP
  for (int k = 0; k < lu.order; ++k) {
    const T known = x[k];
    INGOT_SMALL_LOOP
    for (int i = k + 1; i < lu.order; ++i) x[i] = minus_product(x[i], lu(i, k), known);
  }
  INGOT_SMALL_LOOP
  for (int k = lu.order - 1; k >= 0; --k) {
    const T known = pivots[k].divide(x[k]);
    x[k] = known;
    INGOT_SMALL_LOOP
    for (int i = 0; i < k; ++i) x[i] = minus_product(x[i], lu(i, k), known);
  }
}

template <class T>
INGOT_FN wide_number<T> determinant(square<T> lu, real_of<T> sign) {
  wide_number<T> result{from_real<T>(sign), word_of<T>{}};
  INGOT_SMALL_LOOP
  for (int k = 0; k < lu.order; ++k) result = result.times(wide_number<T>::of(lu(k, k)));
  return result;
}

template <class T>
INGOT_FN word_of<T> has_subnormal_pivot(square<T> lu) {
  word_of<T> found{};
  INGOT_SMALL_LOOP
  for (int k = 0; k < lu.order; ++k) found |= is_subnormal(lu(k, k));
  return found;
}

template <class R>
INGOT_FN R square_root(R x) {
  if constexpr (is_float<R>) {
    return libm::sqrt(x);
  } else {
    for (u32 i = 0; i < sizeof(R) / sizeof(x[0]); ++i) x[i] = libm::sqrt(x[i]);
    return x;
  }
}

/// One step of Cholesky's method: the root of a diagonal entry, and what divides the column below it.
template <class T>
struct cholesky_pivot {
  using R = real_of<T>;
  R root;
  R reciprocal;

  /// Sets `code` to k + 1 if this is the first entry that is not positive and finite.
  static INGOT_FN cholesky_pivot of(R diagonal, int k, word_of<T>& code) {
    const word_of<T> failure = pick(code == 0, word_of<T>{} + (k + 1), code);
    code = pick(diagonal > 0 && diagonal < infinity<number_of<T>>(), code, failure);
    const R root = square_root(diagonal);
    return {root, rough_reciprocal(root)};
  }

  INGOT_FN T divide(T x) const {
    if constexpr (has_parts<T>) {
      const cholesky_pivot<R> part{root, reciprocal};
      return {part.divide(x.re), part.divide(x.im)};
    } else {
      const R rough = x * reciprocal;
      return plus_product(rough, minus_product(x, rough, root), reciprocal);
    }
  }
};

/// Replaces the lower triangle with its Cholesky factor, and returns the first minor that is not positive.
template <class T>
INGOT_FN word_of<T> cholesky(square<T> a) {
  word_of<T> code{};
  INGOT_SMALL_LOOP
  for (int k = 0; k < a.order; ++k) {
    const auto pivot = cholesky_pivot<T>::of(real_part(a(k, k)), k, code);
    a(k, k) = from_real<T>(pivot.root);
    INGOT_SMALL_LOOP
    for (int i = k + 1; i < a.order; ++i) a(i, k) = pivot.divide(a(i, k));
    INGOT_SMALL_LOOP
    for (int j = k + 1; j < a.order; ++j) {
      const T across = conjugate(a(j, k));
      INGOT_SMALL_LOOP
      for (int i = j; i < a.order; ++i) a(i, j) = minus_product(a(i, j), a(i, k), across);
    }
  }
  return code;
}

}  // namespace ingot::kernel::small
