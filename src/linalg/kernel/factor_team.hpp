#pragma once

#include "blas/kernel/small_triangular.hpp"

namespace ingot::kernel::dense {

using blas::plus_product;

template <class T>
using real_of = choose<same<T, f32> || same<T, c64>, f32, f64>;

/// |re| + |im|, by which LAPACK chooses pivots.
template <class T>
INGOT_FN real_of<T> pivot_size(T x) {
  return is_complex<T> ? op::abs(op::real(x)) + op::abs(op::imag(x)) : op::abs(op::real(x));
}

/// A row that might be the pivot.
template <class Real>
struct candidate {
  Real size;
  i32 row;

  /// Keeps the larger, and the earlier of two equals.
  INGOT_FN void consider(Real other_size, i32 other_row) {
    if (other_size > size || (other_size == size && other_row < row)) *this = {other_size, other_row};
  }

  /// NaN counts as the largest, so that it spreads, and is not passed over for a zero.
  template <class T>
  INGOT_FN void consider_entry(T entry, i32 its_row) {
    const Real its_size = pivot_size(entry);
    consider(is_nan(its_size) ? infinity<Real>() : its_size, its_row);
  }
};

/// The threads that work on one matrix: a block of whole warps on a GPU, and one thread on the CPU.
struct team {
#ifdef __CUDACC__
  INGOT_FN static i32 rank() { return threadIdx.x; }
  INGOT_FN static i32 size() { return blockDim.x; }
  INGOT_FN static void meet() { __syncthreads(); }

  /// The best of everyone's, for everyone. It is a meeting, and there must be another before the next call.
  template <class Real>
  INGOT_FN static candidate<Real> best(candidate<Real> own) {
    __shared__ candidate<Real> of_warps[32];
    const auto share_in_warp = [&] {
#pragma unroll 1
      for (int distance = 16; distance > 0; distance /= 2)
        own.consider(__shfl_xor_sync(~0U, own.size, distance), __shfl_xor_sync(~0U, own.row, distance));
    };
    share_in_warp();
    if (rank() % 32 == 0) of_warps[rank() / 32] = own;
    meet();
    if (rank() % 32 < size() / 32) own = of_warps[rank() % 32];
    share_in_warp();
    return own;
  }
#else
  INGOT_FN static i32 rank() { return 0; }
  INGOT_FN static i32 size() { return 1; }
  INGOT_FN static void meet() {}
  template <class Real>
  INGOT_FN static candidate<Real> best(candidate<Real> own) {
    return own;
  }
#endif

  /// Shares out the indices from `first` to before `end`.
  template <class Body>
  INGOT_FN static void for_each(i32 first, i32 end, Body body) {
    for (i32 i = first + rank(); i < end; i += size()) body(i);
  }
};

template <class T>
INGOT_FN void exchange(T& a, T& b) {
  const T kept = a;
  a = b;
  b = kept;
}

}  // namespace ingot::kernel::dense
