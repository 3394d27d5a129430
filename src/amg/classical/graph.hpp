#pragma once

#include "amg/kernel/points.hpp"
#include "amg/rows.hpp"
#include "sparse/entries.hpp"

namespace ingot::detail::amg {

inline kernel::classical::graph_view read_graph(step& call, const csr& graph) {
  return sparse::read_rows<kernel::i32>(call, graph.offsets(), graph.columns());
}

}  // namespace ingot::detail::amg
