#pragma once

#include "linalg/kernel/spectra_solve.hpp"
#include "parallel/kernel/warp.cuh"

namespace ingot::kernel::spectra {

/// A warp, with so many threads for each matrix. Its matrices are interleaved in shared memory as its threads
/// are in the warp, so no access has a bank conflict. All its threads take the same way through the solver.
template <class Scalar, int Members>
struct warp_team {
  using scalar = Scalar;
  using real = Scalar;
  using index = int;
  using bits = wrapping<Scalar>;
  static constexpr int members = Members;
  static constexpr int spacing = 32 / Members;

  i64 item;

  static INGOT_FN int member() { return Members == 1 ? 0 : threadIdx.x / spacing; }
  static INGOT_FN int slot() { return threadIdx.x % spacing; }
  static INGOT_FN void sync() { __syncwarp(); }
  static INGOT_FN real all(int value) { return value; }
  static INGOT_FN index place(int i) { return i; }
  static INGOT_FN real pick(line<real> x, index i) { return x[i]; }
  static INGOT_FN void set_where(bool wanted, real& to, real value) {
    if (wanted) to = value;
  }

  static INGOT_FN real square_root(real x) { return libm::sqrt(x); }
  static INGOT_FN real inverse_root(real x) {
    if constexpr (same<real, f64>) {
      return rsqrt(x);
    } else {
      real guess;
      asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
      // The guess is biased, which would add up over the rotations.
      return mul_add(mul_add(-x * guess, guess, 1.0F), 0.5F * guess, guess);
    }
  }

  static INGOT_FN real sum(real x) {
    INGOT_UNROLL for (int step = spacing; step < 32; step *= 2) x += __shfl_xor_sync(whole_warp, x, step);
    return x;
  }
  template <class T>
  static INGOT_FN T largest(T x, int from = spacing, int to = 32) {
    INGOT_UNROLL for (int step = from; step < to; step *= 2) x =
        larger(x, __shfl_xor_sync(whole_warp, x, step));
    return x;
  }
  static INGOT_FN int highest(index i) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(whole_warp, i);
#else
    return largest(i, 1, spacing);
#endif
  }
  static INGOT_FN int lowest(index i) { return -highest(-i); }

  INGOT_FN real load(const scalar* first, i64 item_step) const { return __ldg(first + item * item_step); }
  template <class T>
  INGOT_FN void store(T* first, int item_step, index offset, T value) const {
    first[item * item_step + offset] = value;
  }
};

/// If `Order` is not 0, the matrices are square and of that order.
template <class Scalar, int Parts, problem Kind, int Members, int Order>
struct warp_kernel : batch {
  static constexpr int threads = 32;

  INGOT_FN void operator()() const {
    using team_type = warp_team<Scalar, Members>;
    extern __shared__ __align__(16) u8 spectra_scratch[];
    // Threads past the end repeat the last matrix, and store the same bits.
    const i64 item = i64{blockIdx.x} * team_type::spacing + team_type::slot();
    const team_type team{item < count ? item : count - 1};
    const sizes known = Order == 0 ? size : sizes{Order, Order, size.vectors > 0 ? Order : 0};
    solver<team_type, Kind, Parts>(team, *this, known, spectra_scratch).run();
  }
};

}  // namespace ingot::kernel::spectra
