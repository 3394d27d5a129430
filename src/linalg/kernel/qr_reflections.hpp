#pragma once

#include "blas/kernel/small_triangular.hpp"

// Householder reflections of matrices that fit in a block's shared memory, or on a CPU thread's stack.
namespace ingot::kernel::qr {

/// The threads that work on one matrix, in teams of `lanes` that each take a column. The CPU has one.
struct crew {
#ifdef __CUDACC__
  int lanes;

  static INGOT_FN int thread() { return threadIdx.x; }
  static INGOT_FN int threads() { return blockDim.x; }
  static INGOT_FN void meet() { __syncthreads(); }
  static INGOT_FN crew warp() { return {32}; }
  INGOT_FN int lane() const { return thread() & (lanes - 1); }

  /// Gives every lane of a team the combination of all their values.
  template <class T, class Combine>
  INGOT_FN T pooled(T value, Combine combine) const {
    const u32 team = ~0U >> (32 - lanes) << (thread() & 31 & -lanes);
    for (int reach = lanes / 2; reach > 0; reach /= 2)
      value = combine(value, __shfl_xor_sync(team, value, reach));
    __syncwarp(team);
    return value;
  }
#else
  static constexpr int lanes = 1;

  explicit crew(int /*lanes*/) {}
  static int thread() { return 0; }
  static int threads() { return 1; }
  static void meet() {}
  static crew warp() { return crew{1}; }
  static int lane() { return 0; }

  template <class T, class Combine>
  static T pooled(T value, Combine /*combine*/) {
    return value;
  }
#endif

  template <class T>
  INGOT_FN T sum(T value) const {
    if constexpr (is_complex<T>) {
      return {sum(value.re), sum(value.im)};
    } else {
      return pooled(value, [](T a, T b) { return a + b; });
    }
  }
};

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
  const crew team = crew::warp();
  const T head = x[0];
  real largest = 0;
  for (int i = team.lane(); i < length; i += team.lanes)
    largest = op::maximum(largest, op::maximum(op::abs(op::real(x[i])), op::abs(op::imag(x[i]))));
  largest = team.pooled(largest, [](real a, real b) { return op::maximum(a, b); });
  if (largest == 0) {
    if (team.lane() == 0) *tau = T{};
    return;
  }
  // A power of two that keeps the sum of squares in range.
  constexpr auto limit = static_cast<real>(sizeof(real) == 4 ? 0x1p40 : 0x1p400);
  constexpr auto step = static_cast<real>(sizeof(real) == 4 ? 0x1p90 : 0x1p700);
  const real scale = largest > limit ? 1 / step : largest < 1 / limit ? step : 1;
  real squares = 0;
  for (int i = team.lane(); i < length; i += team.lanes) {
    const T entry = scaled(x[i], scale);
    squares = op::real(blas::plus_product(from_real<T>(squares), op::conj(entry), entry));
  }
  const real beta = -libm::copysign(libm::sqrt(team.sum(squares)), op::real(head));
  const T pivot = op::subtract(scaled(head, scale), from_real<T>(beta));
  const T inverse = op::divide(from_real<T>(1), pivot);
  for (int i = team.lane(); i < length; i += team.lanes)
    x[i] = i == 0 ? from_real<T>(beta / scale) : op::multiply(scaled(x[i], scale), inverse);
  if (team.lane() == 0) *tau = op::divide(pivot, from_real<T>(-beta));
}

/// Each of the columns becomes (I - tau v v*) times itself. v starts with a 1, whatever is stored there.
template <class T>
INGOT_FN void reflect(const crew& teams, const T* v, int length, T tau, T* columns, int count, int pitch) {
  const int lane = teams.lane();
  const int first = lane == 0 ? teams.lanes : lane;
  for (int c = crew::thread() / teams.lanes; c < count; c += crew::threads() / teams.lanes) {
    T* const x = columns + c * pitch;
    T dot = lane == 0 ? x[0] : T{};
    for (int i = first; i < length; i += teams.lanes) dot = blas::plus_product(dot, op::conj(v[i]), x[i]);
    const T share = op::negative(op::multiply(tau, teams.sum(dot)));
    if (lane == 0) x[0] = op::add(x[0], share);
    for (int i = first; i < length; i += teams.lanes) x[i] = blas::plus_product(x[i], share, v[i]);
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
  int lanes;
  /// Between staged columns. An odd multiple of `lanes` keeps the teams off each other's banks.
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

  template <class T>
  INGOT_FN void move(bool inward, const matrices& layout, T* far, int columns, T* near) const {
    const bool by_rows = layout.column_stride == 1;
    const int line = by_rows ? columns : rows;
    const int lines = by_rows ? rows : columns;
    int along = crew::thread() % line;
    int across = crew::thread() / line;
    const int step_along = crew::threads() % line;
    const int step_across = crew::threads() / line;
    while (across < lines) {
      const int i = by_rows ? across : along;
      const int j = by_rows ? along : across;
      T* const stored = far + i * layout.row_stride + j * layout.column_stride;
      if (inward) {
        near[j * pitch + i] = *stored;
      } else {
        *stored = near[j * pitch + i];
      }
      along += step_along;
      across += step_across + (along >= line ? 1 : 0);
      along -= along >= line ? line : 0;
    }
  }

  /// `stage` has room for the taus, and then for the columns of packed and a chunk.
  template <class T>
  INGOT_FN void run(i64 block, T* stage) const {
    const i64 item = block / chunks;
    const pack<i64, 2> start = items.offsets(item);
    T* const stored = static_cast<T*>(packed.data) + start.at[0];
    T* const stored_taus = static_cast<T*>(taus) + tau_items.offsets(item).at[0];
    T* const a = stage + reflectors;
    move(true, packed, stored, packed.columns, a);
    if (what == task::factor) {
      factor(a, stage);
      for (int j = crew::thread(); j < reflectors; j += crew::threads()) stored_taus[j] = stage[j];
      return move(false, packed, stored, packed.columns, a);
    }
    for (int j = crew::thread(); j < reflectors; j += crew::threads()) stage[j] = stored_taus[j];
    const int first = static_cast<int>(block - item * chunks) * chunk;
    const int count = op::minimum(chunk, target.columns - first);
    T* const far = static_cast<T*>(target.data) + start.at[1] + first * target.column_stride;
    T* const near = a + packed.columns * pitch;
    move(true, target, far, count, near);
    apply(a, stage, near, first, count);
    move(false, target, far, count, near);
  }

  template <class T>
  INGOT_FN void factor(T* a, T* tau) const {
    crew::meet();
    for (int j = 0; j < reflectors; ++j) {
      T* const v = a + j * pitch + j;
      if (crew::thread() < 32) make_reflector(v, rows - j, tau + j);
      crew::meet();
      reflect(crew{lanes}, v, rows - j, op::conj(tau[j]), v + pitch, packed.columns - j - 1, pitch);
      crew::meet();
    }
  }

  template <class T>
  INGOT_FN void apply(const T* a, const T* tau, T* columns, int first, int count) const {
    const bool adjoint = what == task::apply_adjoint;
    crew::meet();
    for (int done = 0; done < reflectors; ++done) {
      const int j = adjoint ? done : reflectors - 1 - done;
      // The columns of a diagonal matrix before j are still zero from row j down.
      const int skipped = what == task::apply_to_diagonal ? op::minimum(op::maximum(j - first, 0), count) : 0;
      reflect(crew{lanes}, a + j * pitch + j, rows - j, adjoint ? op::conj(tau[j]) : tau[j],
              columns + skipped * pitch + j, count - skipped, pitch);
      crew::meet();
    }
  }
};

#ifdef __CUDACC__
template <class T>
struct reflections_kernel : reflections {
  INGOT_FN void operator()() const {
    extern __shared__ __align__(16) u8 reflections_memory[];
    run(blockIdx.x, reinterpret_cast<T*>(reflections_memory));
  }
};
#endif

}  // namespace ingot::kernel::qr
