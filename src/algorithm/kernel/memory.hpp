#pragma once

#include "fusion/kernel/base.hpp"
#ifdef __CUDACC__
#include "fusion/kernel/access.cuh"
#endif

namespace ingot::kernel::algorithm {

/// An element of any type, for code that only moves it.
template <int Bytes>
using word = choose<Bytes == 16, pack<u64, 2>, unsigned_of<Bytes>>;

/// Reads memory of any type as a T. On the GPU it must be aligned to T's size, or to 16 bytes.
template <class T>
INGOT_FN T load(const void* address) {
#ifdef __CUDACC__
  return read<T>(address);
#else
  T value;
  __builtin_memcpy(&value, address, sizeof(T));
  return value;
#endif
}

template <class T>
INGOT_FN void store(void* address, const T& value) {
#ifdef __CUDACC__
  write(address, value);
#else
  __builtin_memcpy(address, &value, sizeof(T));
#endif
}

}  // namespace ingot::kernel::algorithm
