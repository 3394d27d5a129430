#pragma once

#include "linalg/kernel/small_arithmetic.hpp"
#include "parallel/kernel/atomic.hpp"

// What the kernels for batches of small matrices take, and how they end an item, on both devices.
namespace ingot::kernel::small {

inline constexpr int max_order = 32;
/// Real matrices on the GPU go further, with two warps each.
inline constexpr int max_real_gpu_order = 64;

enum class task : u8 { lu, determinant, solve_vector, solve, inverse, cholesky };

/// The value of linalg::inaccurate.
inline constexpr i32 inaccurate = -3;

/// Elimination is under suspicion if the rows' largest entries, summed, have grown by more than this. A
/// determinant has no residual to clear it, so its limit is well above what orthogonal matrices reach.
constexpr int suspect_growth(task what) { return what == task::determinant ? 32 : 8; }

/// Whether a pivot has lost digits to underflow.
template <class T>
INGOT_FN auto is_subnormal(T x) {
  const word_of<T> key = pivot_key(x);
  return key != 0 && (key >> format<T>::fraction_bits) == 0;
}

/// Matrices with strides in elements.
struct operand {
  const void* first;
  i64 item_stride;
  i64 row_stride;
  i64 column_stride;

  template <class T>
  INGOT_FN const T& at(i64 item, i64 row, i64 column) const {
    return static_cast<const T*>(first)[item * item_stride + row * row_stride + column * column_stride];
  }
};

struct problem {
  i64 count;
  int order;
  /// For Cholesky: the triangle that is read and written.
  bool upper;
  operand a;
  /// For the inverse it is null, and stands for the identity.
  operand b;
  /// Of b, or of the inverse.
  i64 columns;
  /// How many groups of GPU lanes share an item's columns. If several do, the codes start as zeros.
  i64 shares;
  /// Contiguous: column-major for LU, and otherwise row-major.
  void* result;
  i32* row_order;
  i8* sign;
  /// If this is not null, it takes the logarithm of each determinant's modulus, and `result` its sign.
  void* logarithm;
  i32* codes;
  /// If this is not null, any failure sets it.
  i32* failed;

  INGOT_FN void note_failure() const {
    if (failed != nullptr) raise_flag(failed);
  }

  INGOT_FN void report(i64 item, i32 code) const {
    if (code != 0 || shares == 1) codes[item] = code;
    if (code != 0) note_failure();
  }

  /// One that is under suspicion or is not finite is stored as NaN, and sets `failed`.
  template <class T>
  INGOT_FN void store_determinant(i64 item, T mantissa, int exponent, bool suspect) const {
    using R = real_of<T>;
    if (suspect || !is_finite(magnitude(mantissa))) {
      mantissa = from_real<T>(infinity<R>() * 0);
      note_failure();
    }
    T& out = static_cast<T*>(result)[item];
    const bool zero = magnitude(mantissa) == 0;
    if (zero) mantissa = T{};
    if (logarithm == nullptr) {
      const auto restored = [&](R x) {
        return sizeof(R) == 4 ? ::ldexpf(x, exponent) : ::ldexp(x, exponent);
      };
      if constexpr (has_parts<T>) {
        out = {static_cast<R>(restored(mantissa.re)), static_cast<R>(restored(mantissa.im))};
      } else {
        out = restored(mantissa);
      }
      return;
    }
    R modulus = magnitude(mantissa);
    if constexpr (has_parts<T>) {
      modulus = libm::hypot(mantissa.re, mantissa.im);
      out = zero ? T{} : T{mantissa.re / modulus, mantissa.im / modulus};
    } else {
      out = modulus > 0 ? libm::copysign(R{1}, mantissa) : mantissa;
    }
    // Centred on 1, so that the two terms do not cancel.
    const word_of<T> shift = exponent_of(modulus * R{0.75});
    static_cast<R*>(logarithm)[item] =
        libm::log(modulus * inverse_power<T>(shift)) +
        static_cast<R>(exponent + shift) * static_cast<R>(0.6931471805599453094);
  }

  /// Whether a stored column of the solution has a residual past half of what LAPACK's tests allow. It is
  /// slow, and asked only where there was growth or overflow. A system that is not finite passes.
  template <class T>
  INGOT_FN bool is_inaccurate(i64 item, i64 column) const {
    using R = real_of<T>;
    constexpr R limit = 15 * format<T>::epsilon;
    const T* x = static_cast<const T*>(result) + item * order * columns + column;
    R residual = 0;
    R a_norm = 0;
    R x_norm = 0;
    bool finite = true;
    INGOT_SMALL_ROLLED
    for (int i = 0; i < order; ++i) {
      T left = b.first != nullptr ? b.at<T>(item, i, column) : pick(i == column, one<T>(), T{});
      const R given = magnitude(left);
      R column_sum = 0;
      INGOT_SMALL_ROLLED
      for (int j = 0; j < order; ++j) {
        left = minus_product(left, a.at<T>(item, i, j), x[j * columns]);
        column_sum += magnitude(a.at<T>(item, j, i));
        finite = finite && is_finite(magnitude(scaled(a.at<T>(item, j, i), R{0.5})));
      }
      finite = finite && is_finite(given);
      residual += magnitude(left);
      a_norm = larger(a_norm, column_sum);
      x_norm += magnitude(x[i * columns]);
    }
    return finite && residual != 0 && !(is_finite(a_norm) && residual / a_norm / x_norm <= limit);
  }
};

/// The lanes of a GPU that share a matrix, if each holds a row.
constexpr int lanes_for(int order) { return order <= 1 ? 1 : 2 * lanes_for((order + 1) / 2); }

/// The bytes that a GPU lane moves at once from a row of this size.
constexpr int piece_size(int row_bytes) { return row_bytes % 16 == 0 ? 16 : row_bytes % 8 == 0 ? 8 : 4; }

/// The threads in a block, which keep so many bytes of matrices each in shared memory.
constexpr int threads_for(int lanes, int bytes_each) { return lanes <= 32 && bytes_each <= 256 ? 128 : 64; }

}  // namespace ingot::kernel::small
