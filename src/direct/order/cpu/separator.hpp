#pragma once

#include <array>

#include "direct/order/cpu/graph.hpp"

namespace ingot::detail::direct {

enum side : std::uint8_t { left, right, middle };

/// A graph's vertices in two halves that no edge joins, and the separator in the middle.
struct split {
  std::vector<side> sides;
  std::array<std::int64_t, 3> weights{};
  vertices separator{};

  /// The separator's weight, raised the more the halves differ. Infinite if one is empty.
  double cost() const;
};

/// Takes the best level of a connected graph's sweep as the separator, and improves it. On a grid this finds
/// the diagonal planes, which hold fewer points than straight ones and which coarsening blurs.
split split_at_level(const graph& g, const sweep& levels);

/// Splits a coarse form of a connected graph, and improves the split on the way back.
split split_by_coarsening(const graph& g);

}  // namespace ingot::detail::direct
