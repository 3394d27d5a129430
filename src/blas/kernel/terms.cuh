#pragma once

#include "blas/kernel/epilogue.hpp"

// The arithmetic that the GPU's product kernels share.
namespace ingot::kernel::blas {

/// The type in which elements are multiplied and summed. An integer's low bits are right whatever its sign.
template <class In>
using term_of = choose<is_integer<In>, wrapping<In>, sum_of<In>>;

/// Neighbours that one instruction loads or stores.
template <class T, int N>
struct alignas(N * sizeof(T)) run {
  T at[N];

  static INGOT_FN run load(const T* from) { return *reinterpret_cast<const run*>(from); }
  /// From registers.
  static INGOT_FN run gather(const T* from) {
    run values;
    INGOT_UNROLL
    for (int i = 0; i < N; ++i) values.at[i] = from[i];
    return values;
  }
  INGOT_FN void store(T* to) const { *reinterpret_cast<run*>(to) = *this; }
};

constexpr int least(int a, int b) { return a < b ? a : b; }

template <class T>
INGOT_FN T conjugate_if(bool conjugated, T x) {
  if constexpr (is_complex<T>) x.im = conjugated ? -x.im : x.im;
  return x;
}

template <class T, int Rows, int Columns>
INGOT_FN void add_outer_product(T (&sums)[Rows][Columns], const T (&a)[Rows], const T (&b)[Columns]) {
  INGOT_UNROLL
  for (int i = 0; i < Rows; ++i) {
    INGOT_UNROLL
    for (int j = 0; j < Columns; ++j) sums[i][j] = op::multiply_add(a[i], b[j], sums[i][j]);
  }
}

}  // namespace ingot::kernel::blas
