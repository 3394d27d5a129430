#include "direct/order/cpu/coarsen.hpp"

#include <algorithm>

namespace ingot::detail::direct {
namespace {

/// Each coarse vertex takes the fine ones of `members` from its entry of `starts` up to the next.
graph contract(const graph& fine, const vertices& parents, const vertices& members, const vertices& starts) {
  const auto size = static_cast<vertex>(starts.size() - 1);
  const std::size_t most = fine.neighbours.size() + 1;
  graph coarse{vertices(size + 1), vertices(most), vertices(size), vertices(most)};
  // Where each coarse neighbour was last written. Loops go to the spare place at the end.
  vertices place(size, -1);
  vertex edges = 0;
  for (vertex c = 0; c < size; ++c) {
    const vertex first = edges;
    place[c] = static_cast<vertex>(most - 1);
    for (vertex m = starts[c]; m < starts[c + 1]; ++m) {
      const vertex v = members[m];
      coarse.weights[c] += fine.weights[v];
      for (vertex e = fine.offsets[v], end = fine.offsets[v + 1]; e < end; ++e) {
        const vertex other = parents[fine.neighbours[e]];
        const bool is_new = place[other] < first;
        const vertex at = is_new ? edges : place[other];
        edges += is_new ? 1 : 0;
        place[other] = at;
        coarse.neighbours[at] = other;
        coarse.strengths[at] += fine.strengths.empty() ? 1 : fine.strengths[e];
      }
    }
    place[c] = -1;
    coarse.offsets[c + 1] = edges;
  }
  coarse.neighbours.resize(edges);
  coarse.strengths.resize(edges);
  return coarse;
}

/// The free neighbour with the strongest edge for its weight, or -1.
vertex best_partner(const graph& g, vertex v, const vertices& parents, vertex heaviest) {
  vertex best = -1;
  std::int64_t best_strength = 0;
  std::int64_t best_weight = 1;
  for (vertex e = g.offsets[v]; e < g.offsets[v + 1]; ++e) {
    const vertex other = g.neighbours[e];
    if (parents[other] >= 0) continue;
    const std::int64_t strength = g.strengths.empty() ? 1 : g.strengths[e];
    const std::int64_t weight = std::int64_t{g.weights[v]} + g.weights[other];
    if (strength * best_weight <= best_strength * weight || weight > heaviest) continue;
    best = other;
    best_strength = strength;
    best_weight = weight;
  }
  return best;
}

/// Whether v and v + 1 are neighbours, and share all their others.
bool is_twin_of_next(const graph& g, vertex v) {
  return g.degree(v) == g.degree(v + 1) && std::ranges::binary_search(g.around(v), v + 1) &&
         std::ranges::equal(g.around(v), g.around(v + 1),
                            [v](vertex a, vertex b) { return a == b || (a == v + 1 && b == v); });
}

}  // namespace

coarsening join_pairs(const graph& fine, vertex heaviest) {
  vertices parents(fine.size(), -1);
  vertices members(fine.size());
  vertices starts;
  starts.reserve(fine.size() + 1);
  vertex taken = 0;
  for (vertex v = 0; v < fine.size(); ++v) {
    if (parents[v] >= 0) continue;
    parents[v] = static_cast<vertex>(starts.size());
    starts.push_back(taken);
    members[taken++] = v;
    if (const vertex partner = best_partner(fine, v, parents, heaviest); partner >= 0) {
      parents[partner] = parents[v];
      members[taken++] = partner;
    }
  }
  starts.push_back(taken);
  return {contract(fine, parents, members, starts), std::move(parents)};
}

coarsening join_twins(const graph& fine) {
  vertices starts{0};
  for (vertex v = 0; v < fine.size(); ++v) {
    if (v + 1 == fine.size() || !is_twin_of_next(fine, v)) starts.push_back(v + 1);
  }
  if (static_cast<double>(starts.size()) > 0.8 * fine.size()) return {};
  vertices parents(fine.size());
  vertices members(fine.size());
  for (vertex c = 0, v = 0; v < fine.size(); ++v) {
    c += v == starts[c + 1] ? 1 : 0;
    parents[v] = c;
    members[v] = v;
  }
  return {contract(fine, parents, members, starts), std::move(parents)};
}

}  // namespace ingot::detail::direct
