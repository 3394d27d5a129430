#pragma once

#include "fusion/kernel/arguments.hpp"

// Memory access for generated kernels. F is the generated struct: it has the constants rank, accessors,
// constants, width and vector_axis, the type index, and the functions load, compute and store.
namespace ingot::kernel {

template <class F>
struct arguments {
  launch_header header;
  axis_argument axes[F::rank];
  struct {
    /// An address, or the first value of an index.
    u64 base;
    i64 strides[F::rank];
  } accessors[F::accessors];
  u64 constants[F::constants];
};

/// The coordinates of a group's first element.
template <class F>
using place = pack<typename F::index, F::rank>;

template <class T, int Word, class F>
INGOT_FN T constant(const arguments<F>& p) {
  T value;
  memcpy(&value, &p.constants[Word], sizeof(T));
  return value;
}

/// Spreads a count of steps over axes First to Last - 1.
template <int First, int Last, class F>
INGOT_FN void locate(const arguments<F>& p, typename F::index steps, place<F>& at) {
  using index = typename F::index;
  INGOT_UNROLL
  for (int axis = Last - 1; axis >= First; --axis) {
    index rest = 0;
    if (axis > First) {
      if constexpr (sizeof(index) == 4) {
        rest = (__umulhi(steps, p.axes[axis].multiplier) + steps) >> p.axes[axis].shift;
      } else {
        rest = static_cast<u64>(steps) / p.axes[axis].steps;
      }
    }
    at.at[axis] =
        (steps - rest * static_cast<index>(p.axes[axis].steps)) * (axis == F::vector_axis ? F::width : 1);
    steps = rest;
  }
}

/// How many elements are left along the vector axis.
template <class F>
INGOT_FN typename F::index room(const arguments<F>& p, const place<F>& at) {
  return static_cast<typename F::index>(p.axes[F::vector_axis].length) - at.at[F::vector_axis];
}

template <reach How, int Accessor, class F>
INGOT_FN typename F::index step_of(const arguments<F>& p) {
  if constexpr (How == reach::packed) return 1;
  if constexpr (How == reach::repeated) return 0;
  return p.accessors[Accessor].strides[F::vector_axis];
}

template <reach How, int Accessor, class F>
INGOT_FN typename F::index offset_of(const arguments<F>& p, const place<F>& at) {
  typename F::index offset = at.at[F::vector_axis] * step_of<How, Accessor>(p);
  INGOT_UNROLL
  for (int axis = 0; axis < F::rank; ++axis) {
    if (axis == F::vector_axis) continue;
    offset += at.at[axis] * static_cast<typename F::index>(p.accessors[Accessor].strides[axis]);
  }
  return offset;
}

template <int Bytes>
using machine_word =
    choose<Bytes == 1, u8,
           choose<Bytes == 2, u16, choose<Bytes == 4, u32, choose<Bytes == 8, uint2, uint4>>>>;

/// T's bytes as the widest words that the GPU moves at once.
template <class T>
using words_of = pack<machine_word<sizeof(T)>, (sizeof(T) + 15) / 16>;

template <class T>
INGOT_FN T read(const void* address) {
  // Through a local, or the compiler loads byte by byte.
  const words_of<T> words = *static_cast<const words_of<T>*>(address);
  return bit_cast<T>(words);
}

/// For memory that this kernel neither writes nor reads again.
INGOT_FN uint4 read_once(const void* address) {
  uint4 words;
  asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(__cvta_generic_to_global(address)));
  return words;
}

template <class T>
INGOT_FN void write(void* address, const T& value) {
  *static_cast<words_of<T>*>(address) = bit_cast<words_of<T>>(value);
}

template <class T, reach How, int Accessor, class F>
INGOT_FN T* address_of(const arguments<F>& p, const place<F>& at) {
  T* first = reinterpret_cast<T*>(p.accessors[Accessor].base);
  __builtin_assume(__isGlobal(first));
  return first + offset_of<How, Accessor>(p, at);
}

template <class T, int Width, reach How, int Accessor, class F>
INGOT_FN pack<T, Width> fetch(const arguments<F>& p, const place<F>& at) {
  const T* first = address_of<T, How, Accessor>(p, at);
  if constexpr (How == reach::packed && F::reads_once && sizeof(T) * Width == 16)
    return bit_cast<pack<T, Width>>(read_once(first));
  if constexpr (How == reach::packed) return read<pack<T, Width>>(first);
  pack<T, Width> values;
  INGOT_UNROLL
  for (int i = 0; i < Width; ++i) values.at[i] = read<T>(first + i * step_of<How, Accessor>(p));
  return values;
}

template <reach How, int Accessor, class F, class T, int Width>
INGOT_FN void put(const arguments<F>& p, const place<F>& at, const pack<T, Width>& values) {
  T* first = address_of<T, How, Accessor>(p, at);
  if constexpr (How == reach::packed) return write(first, values);
  INGOT_UNROLL
  for (int i = 0; i < Width; ++i) write(first + i * step_of<How, Accessor>(p), values.at[i]);
}

template <int Width, reach How, int Accessor, class F>
INGOT_FN pack<i64, Width> indices(const arguments<F>& p, const place<F>& at) {
  const typename F::index first = offset_of<How, Accessor>(p, at);
  pack<i64, Width> values;
  INGOT_UNROLL
  for (int i = 0; i < Width; ++i) {
    values.at[i] = static_cast<i64>(p.accessors[Accessor].base) + (first + i * step_of<How, Accessor>(p));
  }
  return values;
}

}  // namespace ingot::kernel
