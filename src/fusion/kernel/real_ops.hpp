#pragma once

#include "fusion/kernel/base.hpp"

// The scalar definition of each row of fusion/ops.hpp, for booleans, integers, f32 and f64.
// Integers wrap, and nothing traps.
namespace ingot::kernel::op {

template <class T>
INGOT_FN T add(T a, T b) {
  if constexpr (is_bool<T>) {
    return a | b;
  } else if constexpr (is_integer<T>) {
    return static_cast<T>(static_cast<wrapping<T>>(a) + static_cast<wrapping<T>>(b));
  } else {
    return a + b;
  }
}

template <class T>
INGOT_FN T subtract(T a, T b) {
  if constexpr (is_integer<T>) {
    return static_cast<T>(static_cast<wrapping<T>>(a) - static_cast<wrapping<T>>(b));
  } else {
    return a - b;
  }
}

template <class T>
INGOT_FN T multiply(T a, T b) {
  if constexpr (is_bool<T>) {
    return a & b;
  } else if constexpr (is_integer<T>) {
    return static_cast<T>(static_cast<wrapping<T>>(a) * static_cast<wrapping<T>>(b));
  } else {
    return a * b;
  }
}

template <class T>
INGOT_FN T divide(T a, T b) {
  return a / b;
}

template <class T>
INGOT_FN T negative(T x) {
  if constexpr (is_integer<T>) {
    return subtract(T{0}, x);
  } else {
    return -x;
  }
}

template <class T>
INGOT_FN T abs(T x) {
  if constexpr (is_float<T>) {
    return libm::fabs(x);
  } else if constexpr (is_signed<T>) {
    return x < 0 ? negative(x) : x;
  } else {
    return x;
  }
}

/// Whether a truncated quotient that left `rest` is above the floor.
template <class T>
INGOT_FN bool rounded_up(T rest, T divisor) {
  if constexpr (is_signed<T> || is_float<T>) {
    return (rest != 0) & ((rest < 0) != (divisor < 0));
  } else {
    return false;
  }
}

/// What floored division leaves, from the `rest` of truncated division.
template <class T>
INGOT_FN T floored_rest(T rest, T b) {
  return select(rest == 0, libm::copysign(T{0}, b), select(rounded_up(rest, b), rest + b, rest));
}

template <class T>
INGOT_FN T floored_quotient(T a, T b, T rest) {
  // Taking the remainder off first keeps a == b * quotient + remainder, which floor(a / b) does not.
  const T quotient = (a - rest) / b - select(rounded_up(rest, b), T{1}, T{0});
  const T whole = libm::floor(quotient);
  const T nearest = select(quotient - whole > T{0.5}, whole + 1, whole);
  return select(b == 0, a / b, select(quotient == 0, libm::copysign(T{0}, a / b), nearest));
}

template <class T>
INGOT_FN T remainder(T a, T b) {
  if constexpr (is_float<T>) {
    return floored_rest(libm::fmod(a, b), b);
  } else {
    if (b == 0 || (is_signed<T> && b == static_cast<T>(-1))) return 0;
    const auto rest = static_cast<T>(a % b);
    return rounded_up(rest, b) ? add(rest, b) : rest;
  }
}

template <class T>
INGOT_FN T floor_divide(T a, T b) {
  if constexpr (is_float<T>) {
    return floored_quotient(a, b, libm::fmod(a, b));
  } else {
    if (b == 0) return 0;
    if (is_signed<T> && b == static_cast<T>(-1)) return negative(a);
    return static_cast<T>(a / b - (rounded_up(static_cast<T>(a % b), b) ? 1 : 0));
  }
}

template <class T>
INGOT_FN T minimum(T a, T b) {
  if constexpr (is_float<T>) return select((a < b) | is_nan(a), a, b);
  return a < b ? a : b;
}

template <class T>
INGOT_FN T maximum(T a, T b) {
  if constexpr (is_float<T>) return select((a > b) | is_nan(a), a, b);
  return a > b ? a : b;
}

template <class T>
INGOT_FN T fmin(T a, T b) {
  return select((a < b) | is_nan(b), a, b);
}

template <class T>
INGOT_FN T fmax(T a, T b) {
  return select((a > b) | is_nan(b), a, b);
}

template <class T>
INGOT_FN T where(bool condition, T a, T b) {
  return select(condition, a, b);
}

#define INGOT_INFIX(name, Result, symbol)   \
  template <class T>                        \
  INGOT_FN Result name(T a, T b) {          \
    return static_cast<Result>(a symbol b); \
  }

INGOT_INFIX(equal, bool, ==)
INGOT_INFIX(not_equal, bool, !=)
INGOT_INFIX(less, bool, <)
INGOT_INFIX(less_equal, bool, <=)
INGOT_INFIX(greater, bool, >)
INGOT_INFIX(greater_equal, bool, >=)
INGOT_INFIX(bitwise_and, T, &)
INGOT_INFIX(bitwise_or, T, |)
INGOT_INFIX(bitwise_xor, T, ^)

template <class T>
INGOT_FN T bitwise_invert(T x) {
  if constexpr (is_bool<T>) {
    return !x;
  } else {
    return static_cast<T>(~x);
  }
}

template <class T>
INGOT_FN T bitwise_left_shift(T a, T b) {
  const auto count = static_cast<wrapping<T>>(b);
  return count < bit_count<T> ? static_cast<T>(static_cast<wrapping<T>>(a) << count) : T{0};
}

template <class T>
INGOT_FN T bitwise_right_shift(T a, T b) {
  const auto count = static_cast<wrapping<T>>(b);
  if constexpr (is_signed<T>) {
    return static_cast<T>(a >> (count < bit_count<T> ? count : bit_count<T> - 1));
  } else {
    return count < bit_count<T> ? static_cast<T>(a >> count) : T{0};
  }
}

template <class T>
INGOT_FN T real(T x) {
  return x;
}

template <class T>
INGOT_FN T imag(T /*x*/) {
  return 0;
}

template <class T>
INGOT_FN T conj(T x) {
  return x;
}

using libm::erf;
using libm::exp;
using libm::log;
using libm::sqrt;
using libm::tanh;

}  // namespace ingot::kernel::op
