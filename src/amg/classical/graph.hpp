#pragma once

#include "amg/kernel/lots.hpp"
#include "amg/strength.hpp"
#include "sparse/entries.hpp"

namespace ingot::detail::amg {

using sparse::pattern;

inline kernel::classical::graph_view read_graph(step& call, const pattern& graph) {
  return sparse::read_rows<kernel::i32>(call, graph.offsets, graph.columns);
}

/// The grain of a loop over the rows that reads each of their entries.
inline std::int64_t row_grain(const pattern& graph) {
  return 1 + default_grain * graph.rows / (graph.rows + graph.columns.size() + 1);
}

}  // namespace ingot::detail::amg
