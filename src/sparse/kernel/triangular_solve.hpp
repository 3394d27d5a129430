#pragma once

#include "parallel/kernel/atomic.hpp"
#include "sparse/kernel/triangular_levels.hpp"

namespace ingot::kernel::trisolve {

template <class X, class V>
INGOT_FN X quotient(X x, V divisor) {
  if constexpr (!is_complex<X>) {
    return x / divisor;
  } else if constexpr (!is_complex<V>) {
    return {x.re / divisor, x.im / divisor};
  } else {
    return op::divide(x, X{divisor.re, divisor.im});
  }
}

template <class V>
INGOT_FN bool is_zero(V value) {
  return op::real(value) == 0 && op::imag(value) == 0;
}

/// Puts a triangle's values in the order of its schedule. It runs for each entry, and then for each position
/// if the diagonal is wanted.
template <class I, class V>
struct gather_triangle {
  static constexpr const char* source = "sparse/kernel/triangular_solve.hpp";
  square_pattern<I> a;
  const V* values;
  const I* row_at;
  const I* entry_at;
  i64 entries;
  V* strict;
  V* diagonal;
  i64* first_zero;

  INGOT_FN void operator()(i64 at) const {
    if (at < entries) return store(strict + at, load<V>(values + entry_at[at]));
    const i64 row = row_at[at - entries];
    const V value = a.has_diagonal(row) ? load<V>(values + a.middles[row]) : V{};
    store(diagonal + (at - entries), value);
    if (is_zero(value) && row < atomic_load(first_zero)) atomic_min(first_zero, row);
  }
};

/// The task x[i] = (b[i] - the sum of a[i, j] x[j]) / a[i, i].
template <class I, class V, class X>
struct substitute {
  static constexpr const char* source = "sparse/kernel/triangular_solve.hpp";
  using result = X;
  struct state {
    I count;
    I first;
    X total;
    V divisor;
    X* target;
  };
  struct link {
    I position;
    V value;
  };

  scheduled_rows<I> a;
  const V* values;
  /// Null if it is all ones.
  const V* diagonal;
  const X* b;
  i64 b_strides[2];
  X* x;
  i64 width;

  INGOT_FN state begin(i64 position, i64 column) const {
    const i64 row = a.row_at[position];
    return {a.offsets[position + 1] - a.offsets[position], a.offsets[position],
            load<X>(b + row * b_strides[0] + column * b_strides[1]),
            diagonal == nullptr ? V{} : load<V>(diagonal + position), x + row * width + column};
  }
  INGOT_FN link look(const state& row, i64 k) const {
    return {a.needs[row.first + k], load<V>(values + row.first + k)};
  }
  static INGOT_FN X combine(X one, X other) { return op::add(one, other); }
  INGOT_FN void absorb(state& row, link entry, X known) const {
    row.total = op::subtract(row.total, term(entry.value, known));
  }
  INGOT_FN X finish(const state& row) const {
    const X found = diagonal == nullptr ? row.total : quotient(row.total, row.divisor);
    store(row.target, found);
    return found;
  }
};

}  // namespace ingot::kernel::trisolve
