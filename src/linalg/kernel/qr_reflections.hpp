#pragma once

#include "blas/kernel/small_triangular.hpp"

// Householder reflections of matrices that fit in a block's shared memory, or on a CPU thread's stack.
namespace ingot::kernel::qr {

/// The threads that work on one matrix, in teams of `Lanes` that each take a column. The CPU has one.
template <int Lanes>
struct crew {
#ifdef __CUDACC__
  static INGOT_FN int thread() { return threadIdx.x; }
  static INGOT_FN int threads() { return blockDim.x; }
  static INGOT_FN void meet() { __syncthreads(); }

  /// Gives every lane of a team the combination of all their values.
  template <class T, class Combine>
  static INGOT_FN T pooled(T value, Combine combine) {
    const u32 team = ~0U >> (32 - Lanes) << (thread() & 31 & -Lanes);
    INGOT_UNROLL
    for (int reach = Lanes / 2; reach > 0; reach /= 2)
      value = combine(value, __shfl_xor_sync(team, value, reach));
    if (Lanes > 1) __syncwarp(team);
    return value;
  }
#else
  static int thread() { return 0; }
  static int threads() { return 1; }
  static void meet() {}

  template <class T, class Combine>
  static T pooled(T value, Combine /*combine*/) {
    return value;
  }
#endif

  static constexpr int lanes = Lanes;
  static INGOT_FN int lane() { return thread() & (Lanes - 1); }

  template <class T>
  static INGOT_FN T sum(T value) {
    if constexpr (is_complex<T>) {
      return {sum(value.re), sum(value.im)};
    } else {
      return pooled(value, [](T a, T b) { return a + b; });
    }
  }
};

#ifdef __CUDACC__
using warp = crew<32>;
#else
using warp = crew<1>;
#endif

template <class T, class Real>
INGOT_FN T from_real(Real x) {
  T result{};
  if constexpr (is_complex<T>) {
    result.re = x;
  } else {
    result = x;
  }
  return result;
}

template <class T, class Real>
INGOT_FN T scaled(T x, Real factor) {
  if constexpr (is_complex<T>) {
    return {x.re * factor, x.im * factor};
  } else {
    return x * factor;
  }
}

/// As LAPACK's larfg: x becomes a real beta and then the tail of v, such that (I - tau v v*)* x is beta
/// alone.
template <class T>
INGOT_FN void make_reflector(T* x, int length, T* tau) {
  using real = decltype(op::real(T{}));
  const T head = x[0];
  real largest = 0;
  INGOT_ROLLED
  for (int i = warp::lane(); i < length; i += warp::lanes)
    largest = op::maximum(largest, op::maximum(op::abs(op::real(x[i])), op::abs(op::imag(x[i]))));
  largest = warp::pooled(largest, [](real a, real b) { return op::maximum(a, b); });
  if (largest == 0) {
    if (warp::lane() == 0) *tau = T{};
    return;
  }
  // A power of two that keeps the sum of squares in range.
  constexpr auto limit = static_cast<real>(sizeof(real) == 4 ? 0x1p40 : 0x1p400);
  constexpr auto step = static_cast<real>(sizeof(real) == 4 ? 0x1p90 : 0x1p700);
  const real scale = largest > limit ? 1 / step : largest < 1 / limit ? step : 1;
  const real unscale = largest > limit ? step : largest < 1 / limit ? 1 / step : 1;
  real squares = 0;
  INGOT_ROLLED
  for (int i = warp::lane(); i < length; i += warp::lanes) {
    const T entry = scaled(x[i], scale);
    squares = op::real(blas::plus_product(from_real<T>(squares), op::conj(entry), entry));
  }
  const real beta = -libm::copysign(libm::sqrt(warp::sum(squares)), op::real(head));
  const T pivot = op::subtract(scaled(head, scale), from_real<T>(beta));
  const T inverse = op::divide(from_real<T>(1), pivot);
  INGOT_ROLLED
  for (int i = warp::lane(); i < length; i += warp::lanes)
    x[i] = i == 0 ? from_real<T>(beta * unscale) : op::multiply(scaled(x[i], scale), inverse);
  if (warp::lane() == 0) *tau = op::divide(pivot, from_real<T>(-beta));
}

/// Each of the columns becomes (I - tau v v*) times itself. v starts with a 1, whatever is stored there.
template <class Crew, class T>
INGOT_FN void reflect(const T* v, int length, T tau, T* columns, int count, int pitch) {
  const int lane = Crew::lane();
  const int first = lane == 0 ? Crew::lanes : lane;
  INGOT_ROLLED
  for (int c = Crew::thread() / Crew::lanes; c < count; c += Crew::threads() / Crew::lanes) {
    T* const x = columns + c * pitch;
    T dot = lane == 0 ? x[0] : T{};
    for (int i = first; i < length; i += Crew::lanes) dot = blas::plus_product(dot, op::conj(v[i]), x[i]);
    const T share = op::negative(op::multiply(tau, Crew::sum(dot)));
    if (lane == 0) x[0] = op::add(x[0], share);
    for (int i = first; i < length; i += Crew::lanes) x[i] = blas::plus_product(x[i], share, v[i]);
  }
}

/// One matrix of each item, in global memory.
struct matrices {
  void* data;
  i64 row_stride;
  i64 column_stride;
  int columns;
};

enum class task : u8 { factor, apply, apply_adjoint, apply_to_diagonal };

/// Factors `packed` in place, or multiplies `target` by the product of its reflectors.
struct reflections {
  static constexpr int threads = 512;

  task what;
  int rows;
  int reflectors;
  /// Between staged columns. An odd multiple of the lanes keeps the teams off each other's banks.
  int pitch;
  /// A block takes up to so many columns of the target, and there are `chunks` blocks for each item.
  int chunk;
  i64 chunks;
  matrices packed;
  matrices target;
  void* taus;
  /// Of packed and the target; of the taus and the target.
  blas::paired_axes items;
  blas::paired_axes tau_items;

  template <class Crew, class T>
  INGOT_FN void move(bool inward, const matrices& layout, T* far, int columns, T* near) const {
    const bool by_rows = layout.column_stride == 1;
    const int line = by_rows ? columns : rows;
    const int lines = by_rows ? rows : columns;
    int along = Crew::thread() % line;
    int across = Crew::thread() / line;
    const int step_along = Crew::threads() % line;
    const int step_across = Crew::threads() / line;
    // Several loads are in flight before the first store.
    constexpr int depth = 4;
    INGOT_ROLLED
    while (across < lines) {
      T held[depth] = {};
      T* places[depth];
      INGOT_UNROLL
      for (int turn = 0; turn < depth; ++turn) {
        places[turn] = nullptr;
        if (across >= lines) continue;
        const int i = by_rows ? across : along;
        const int j = by_rows ? along : across;
        T* const stored = far + i * layout.row_stride + j * layout.column_stride;
        held[turn] = inward ? *stored : near[j * pitch + i];
        places[turn] = inward ? near + j * pitch + i : stored;
        along += step_along;
        across += step_across + (along >= line ? 1 : 0);
        along -= along >= line ? line : 0;
      }
      INGOT_UNROLL
      for (int turn = 0; turn < depth; ++turn) {
        if (places[turn] != nullptr) *places[turn] = held[turn];
      }
    }
  }

  /// `stage` has room for the taus, and then for the columns of packed and a chunk.
  template <class Crew, class T>
  INGOT_FN void run(i64 block, T* stage) const {
    const i64 item = block / chunks;
    const pack<i64, 2> start = items.offsets(item);
    T* const stored = static_cast<T*>(packed.data) + start.at[0];
    T* const stored_taus = static_cast<T*>(taus) + tau_items.offsets(item).at[0];
    T* const a = stage + reflectors;
    move<Crew>(true, packed, stored, packed.columns, a);
    if (what == task::factor) {
      factor<Crew>(a, stage);
      for (int j = Crew::thread(); j < reflectors; j += Crew::threads()) stored_taus[j] = stage[j];
      return move<Crew>(false, packed, stored, packed.columns, a);
    }
    for (int j = Crew::thread(); j < reflectors; j += Crew::threads()) stage[j] = stored_taus[j];
    const int first = static_cast<int>(block - item * chunks) * chunk;
    const int count = op::minimum(chunk, target.columns - first);
    T* const far = static_cast<T*>(target.data) + start.at[1] + first * target.column_stride;
    T* const near = a + packed.columns * pitch;
    move<Crew>(true, target, far, count, near);
    apply<Crew>(a, stage, near, first, count);
    move<Crew>(false, target, far, count, near);
  }

  template <class Crew, class T>
  INGOT_FN void factor(T* a, T* tau) const {
    Crew::meet();
    for (int j = 0; j < reflectors; ++j) {
      T* const v = a + j * pitch + j;
      if (Crew::thread() < warp::lanes) make_reflector(v, rows - j, tau + j);
      Crew::meet();
      reflect<Crew>(v, rows - j, op::conj(tau[j]), v + pitch, packed.columns - j - 1, pitch);
      Crew::meet();
    }
  }

  template <class Crew, class T>
  INGOT_FN void apply(const T* a, const T* tau, T* columns, int first, int count) const {
    const bool adjoint = what == task::apply_adjoint;
    Crew::meet();
    for (int done = 0; done < reflectors; ++done) {
      const int j = adjoint ? done : reflectors - 1 - done;
      // The columns of a diagonal matrix before j are still zero from row j down.
      const int skipped = what == task::apply_to_diagonal ? op::minimum(op::maximum(j - first, 0), count) : 0;
      reflect<Crew>(a + j * pitch + j, rows - j, adjoint ? op::conj(tau[j]) : tau[j],
                    columns + skipped * pitch + j, count - skipped, pitch);
      Crew::meet();
    }
  }
};

#ifdef __CUDACC__
template <class T, int Lanes>
struct reflections_kernel : reflections {
  INGOT_FN void operator()() const {
    extern __shared__ __align__(16) u8 reflections_memory[];
    run<crew<Lanes>>(blockIdx.x, reinterpret_cast<T*>(reflections_memory));
  }
};
#endif

}  // namespace ingot::kernel::qr
