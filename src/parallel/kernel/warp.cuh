#pragma once

#include "fusion/kernel/base.hpp"

namespace ingot::kernel {

inline constexpr u32 whole_warp = ~0U;

/// The value that another lane holds. All the lanes of `callers` call it.
template <class T>
INGOT_FN T from_lane(T value, int lane, u32 callers = whole_warp) {
  auto words = bit_cast<pack<u32, sizeof(T) / 4>>(value);
  INGOT_UNROLL
  for (u32& word : words.at) word = __shfl_sync(callers, word, lane);
  return bit_cast<T>(words);
}

}  // namespace ingot::kernel
