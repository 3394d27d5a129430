#pragma once

#include "fusion/kernel/base.hpp"

// Relaxed atomic operations on 32- and 64-bit integers and floats. Each returns the value that it replaced.
namespace ingot::kernel {

template <class T>
using atomic_word = choose<sizeof(T) == 8, unsigned long long, unsigned>;

/// Stores `desired` if the target holds the bits of `expected`.
template <class T>
INGOT_FN T atomic_compare_exchange(T* target, T expected, T desired) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
#ifdef __CUDACC__
  using word = atomic_word<T>;
  return bit_cast<T>(
      atomicCAS(reinterpret_cast<word*>(target), bit_cast<word>(expected), bit_cast<word>(desired)));
#else
  __atomic_compare_exchange(target, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

template <class T>
INGOT_FN T atomic_load(const T* source) {
#ifdef __CUDACC__
  return bit_cast<T>(+*reinterpret_cast<const volatile atomic_word<T>*>(source));
#else
  T value;
  __atomic_load(source, &value, __ATOMIC_RELAXED);
  return value;
#endif
}

/// Many threads may do this at once, and the flag may be in pinned host memory.
INGOT_FN void raise_flag(i32* flag) {  // NOLINT(readability-non-const-parameter)
#ifdef __CUDACC__
  *flag = 1;
#else
  __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

/// Replaces the target with change(target).
template <class T, class Change>
INGOT_FN T atomic_update(T* target, Change change) {
  const auto same_bits = [](T a, T b) { return bit_cast<atomic_word<T>>(a) == bit_cast<atomic_word<T>>(b); };
  for (T seen = atomic_load(target);;) {
    const T desired = change(seen);
    if (same_bits(desired, seen)) return seen;
    const T found = atomic_compare_exchange(target, seen, desired);
    if (same_bits(found, seen)) return seen;
    seen = found;
  }
}

/// A sum of floats made this way depends on the order of the threads, so it does not repeat bit for bit.
template <class T>
INGOT_FN T atomic_add(T* target, T value) {
#ifdef __CUDACC__
  using native = choose<is_float<T>, T, atomic_word<T>>;
  return static_cast<T>(atomicAdd(reinterpret_cast<native*>(target), static_cast<native>(value)));
#else
  if constexpr (is_float<T>) {
    return atomic_update(target, [value](T old) { return old + value; });
  } else {
    return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
  }
#endif
}

INGOT_FN u32 atomic_or(u32* target, u32 bits) {
#ifdef __CUDACC__
  return atomicOr(target, bits);
#else
  return __atomic_fetch_or(target, bits, __ATOMIC_RELAXED);
#endif
}

/// The integer type of T's width and sign for which CUDA has a minimum and a maximum.
template <class T>
using atomic_integer = choose<is_signed<T>, choose<sizeof(T) == 8, long long, int>, atomic_word<T>>;

template <class T>
INGOT_FN T atomic_min(T* target, T value) {
  static_assert(is_integer<T>);
#ifdef __CUDACC__
  return atomicMin(reinterpret_cast<atomic_integer<T>*>(target), static_cast<atomic_integer<T>>(value));
#else
  return atomic_update(target, [value](T old) { return value < old ? value : old; });
#endif
}

template <class T>
INGOT_FN T atomic_max(T* target, T value) {
  static_assert(is_integer<T>);
#ifdef __CUDACC__
  return atomicMax(reinterpret_cast<atomic_integer<T>*>(target), static_cast<atomic_integer<T>>(value));
#else
  return atomic_update(target, [value](T old) { return value > old ? value : old; });
#endif
}

}  // namespace ingot::kernel
