#pragma once

#include "fusion/kernel/complex_ops.hpp"
#include "parallel/kernel/atomic.hpp"

// What multigrid measures in each row of a level.
namespace ingot::kernel::amg {

template <class T>
using real_of = decltype(op::real(T()));

template <class T>
INGOT_FN T scaled(T value, real_of<T> factor) {
  if constexpr (is_complex<T>) {
    return {value.re * factor, value.im * factor};
  } else {
    return value * factor;
  }
}

template <class T>
INGOT_FN T number(real_of<T> value) {
  if constexpr (is_complex<T>) {
    return {value, 0};
  } else {
    return value;
  }
}

/// A bijection of the numbers below 2^31 that looks random, so that no two rows tie.
INGOT_FN u32 scrambled(u32 index) {
  constexpr u32 mask = 0x7fffffff;
  u32 x = (index + 0x2545f491U) * 0x9e3779b1U & mask;
  x = (x ^ x >> 15) * 0x85ebca6bU & mask;
  x = (x ^ x >> 13) * 0xc2b2ae35U & mask;
  return x ^ x >> 16;
}

template <class T>
struct level_rows {
  const i32* offsets;
  const i32* columns;
  const T* values;
};

template <class T>
struct measure_rows {
  static constexpr const char* source = "amg/kernel/rows.hpp";
  level_rows<T> a;
  /// The row's 1-norm, with the sign of its diagonal.
  T* norms;
  /// A start for the power method.
  T* noise;

  INGOT_FN void operator()(i64 row) const {
    T diagonal{};
    real_of<T> sum = 0;
    for (i32 k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      sum += op::abs(a.values[k]);
      if (a.columns[k] == row) diagonal = a.values[k];
    }
    norms[row] = scaled(diagonal, sum / op::abs(diagonal));
    noise[row] = number<T>(static_cast<real_of<T>>(scrambled(static_cast<u32>(row))) / (1 << 30) - 1);
  }
};

template <class T>
struct mark_strong {
  static constexpr const char* source = "amg/kernel/rows.hpp";
  using real = real_of<T>;
  /// Each Jacobi step divides the error in a row by this much, if its diagonal outweighs the rest by as much.
  static constexpr int dominance = 8;

  level_rows<T> a;
  real threshold;
  bool* strong;

  INGOT_FN static real pull(T value, T diagonal) {
    if constexpr (is_complex<T>) {
      return op::abs(value);
    } else {
      return diagonal < 0 ? value : -value;
    }
  }

  INGOT_FN void operator()(i64 row) const {
    const i32 begin = a.offsets[row];
    const i32 end = a.offsets[row + 1];
    T diagonal{};
    real others = 0;
    // The sign of the diagonal is not known until it has been met.
    real most[2] = {0, 0};
    for (i32 k = begin; k < end; ++k) {
      const T value = a.values[k];
      if (a.columns[k] == row) {
        diagonal = value;
        continue;
      }
      others += op::abs(value);
      if (pull(value, number<T>(1)) > most[0]) most[0] = pull(value, number<T>(1));
      if (pull(value, number<T>(-1)) > most[1]) most[1] = pull(value, number<T>(-1));
    }
    const bool is_dominated = op::abs(diagonal) > dominance * others;
    const real least = threshold * (op::real(diagonal) < 0 ? most[1] : most[0]);
    for (i32 k = begin; k < end; ++k) {
      const real force = pull(a.values[k], diagonal);
      strong[k] = !is_dominated && a.columns[k] != row && force > 0 && force >= least;
    }
  }
};

template <class To, class From>
INGOT_FN To in_precision(From value) {
  if constexpr (is_complex<To>) {
    return {static_cast<real_of<To>>(value.re), static_cast<real_of<To>>(value.im)};
  } else {
    return static_cast<To>(value);
  }
}

/// Adds as much of each row's defect to its diagonal entry as that can hold. One that is still lost in
/// rounding errors belongs to an unknown that the matrix does not see, and gets a harmless value.
template <class T>
struct mend_diagonal {
  static constexpr const char* source = "amg/kernel/rows.hpp";
  using wide = choose<is_complex<T>, c128, f64>;

  const i32* offsets;
  const i32* columns;
  T* values;
  T* masses;
  wide* defects;
  real_of<T> cutoff;
  u32* lost;

  INGOT_FN void operator()(i64 row) const {
    for (i32 k = offsets[row], end = offsets[row + 1]; k < end; ++k) {
      if (columns[k] != row) continue;
      if (defects != nullptr) {
        const wide whole = op::add(in_precision<wide>(values[k]), defects[row]);
        values[k] = in_precision<T>(whole);
        defects[row] = op::subtract(whole, in_precision<wide>(values[k]));
      }
      const real_of<T> mass = op::abs(masses[row]);
      if (op::abs(values[k]) > cutoff * mass) return;
      values[k] = masses[row] = number<T>(mass > 0 ? mass : 1);
      if (mass > 0) atomic_or(lost, 1);
    }
  }
};

}  // namespace ingot::kernel::amg
