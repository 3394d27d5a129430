#pragma once

#include "sparse/kernel/entries.hpp"

namespace ingot::kernel::spgemm {

/// Finds the positions of entries in a pattern that has them all.
template <class Index>
struct locate_entry {
  static constexpr const char* source = "sparse/kernel/spgemm_locate.hpp";

  entrywise::rows_view<Index> whole;
  const Index* columns;
  Index* positions;

  INGOT_FN void operator()(Index row, Index k) const { positions[k] = whole.place(row, columns[k]); }
};

}  // namespace ingot::kernel::spgemm
