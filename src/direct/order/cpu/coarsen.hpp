#pragma once

#include "direct/order/cpu/graph.hpp"

namespace ingot::detail::direct {

struct coarsening {
  graph coarse;
  /// The coarse vertex that each fine one has joined.
  vertices parents;
};

/// Joins vertices in pairs along their strongest edges, into none heavier than `heaviest`.
coarsening join_pairs(const graph& fine, vertex heaviest);

/// Joins runs of vertices that have the same neighbours, such as the unknowns at one point of a mesh. Rows
/// must ascend. It gives nothing if that would save little.
coarsening join_twins(const graph& fine);

}  // namespace ingot::detail::direct
