#pragma once

#include "parallel/kernel/atomic.hpp"
#include "sparse/kernel/entries.hpp"

// What the loops that pick among the points of a graph share.
namespace ingot::kernel::classical {

using graph_view = entrywise::rows_view<i32>;

/// Breaks ties, in place of a random number. No two indices draw the same lot.
INGOT_FN u32 lot_of(u32 index) {
  index = (index ^ (index >> 16)) * 0x85ebca6bU;
  index = (index ^ (index >> 13)) * 0xc2b2ae35U;
  return index ^ (index >> 16);
}

/// Stores a word that other threads may be reading, or storing too.
INGOT_FN void publish(i32* target, i32 value) {
#ifdef __CUDACC__
  *static_cast<volatile i32*>(target) = value;
#else
  __atomic_store_n(target, value, __ATOMIC_RELAXED);
#endif
}

}  // namespace ingot::kernel::classical
