#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ingot::detail::direct {

using vertex = std::int32_t;
using vertices = std::vector<vertex>;

/// Undirected, with no loops. Each edge is listed from both ends.
struct graph {
  vertices offsets{0};
  vertices neighbours;
  /// How many unknowns each vertex stands for.
  vertices weights;
  /// How many finer edges each one stands for. Empty if that is 1 for all.
  vertices strengths;

  vertex size() const { return static_cast<vertex>(weights.size()); }
  vertex degree(vertex v) const { return offsets[v + 1] - offsets[v]; }
  std::span<const vertex> around(vertex v) const {
    return {neighbours.data() + offsets[v], neighbours.data() + offsets[v + 1]};
  }
};

/// The graph of a square pattern joined with its transpose. Rows ascend, in the pattern and in the result.
graph graph_of(std::span<const vertex> offsets, std::span<const vertex> columns);

/// The graph among `members`, numbered in that order. `number` holds each one's place in it, and is negative
/// for their other neighbours.
graph subgraph(const graph& whole, std::span<const vertex> members, const vertices& number);

/// Vertices in order of their distance from a start.
struct sweep {
  vertices order;
  /// Where each level starts in `order`, and then the end.
  vertices levels{0};
  /// The same for each connected part.
  vertices parts{0};
};

/// Goes on to the other parts, each from its first vertex, once that of `start` is done.
sweep sweep_from(const graph& g, vertex start);

/// The vertex of least degree in the last level of the part that ends at this place.
vertex far_end(const graph& g, const sweep& done, vertex part_end);

}  // namespace ingot::detail::direct
