#pragma once

#include "amg/kernel/rows.hpp"
#include "sparse/kernel/entries.hpp"

// What the loops that pick among the points of a graph share.
namespace ingot::kernel::classical {

using amg::scrambled;
using graph_view = entrywise::rows_view<i32>;

/// Stores a word that other threads may be reading, or storing too.
INGOT_FN void publish(i32* target, i32 value) {
#ifdef __CUDACC__
  *static_cast<volatile i32*>(target) = value;
#else
  __atomic_store_n(target, value, __ATOMIC_RELAXED);
#endif
}

/// Calls both(p, q) for the entries of two rows that share a column, in order, until it returns true. It
/// searches the longer row, so that a very long one costs its neighbours little.
template <class Both>
INGOT_FN bool any_shared(graph_view a, i32 a_row, graph_view b, i32 b_row, Both both) {
  const bool a_is_shorter =
      a.offsets[a_row + 1] - a.offsets[a_row] <= b.offsets[b_row + 1] - b.offsets[b_row];
  const graph_view few = a_is_shorter ? a : b;
  const graph_view many = a_is_shorter ? b : a;
  const i32 few_row = a_is_shorter ? a_row : b_row;
  const i32 many_row = a_is_shorter ? b_row : a_row;
  for (i32 k = few.offsets[few_row]; k < few.offsets[few_row + 1]; ++k) {
    const i32 at = many.find(many_row, few.columns[k]);
    if (at >= 0 && both(a_is_shorter ? k : at, a_is_shorter ? at : k)) return true;
  }
  return false;
}

}  // namespace ingot::kernel::classical
