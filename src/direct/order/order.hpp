#pragma once

#include <cstdint>
#include <vector>

#include "ingot/sparse/ordering.hpp"
#include "sparse/csr.hpp"

namespace ingot::detail::direct {

struct elimination_order {
  /// The unknown that is eliminated at each step.
  std::vector<std::int32_t> unknowns;
  /// Not `automatic`, unless there are no unknowns.
  ingot::sparse::ordering method;
  /// For a dissection, how many unknowns each node of a full binary tree has: the leaves from the left, then
  /// each level of separators above them, and the root last. `unknowns` lists the nodes' members in that
  /// order.
  std::vector<std::int32_t> tree;
};

/// An order for the square pattern joined with its transpose, worked out on the host. A dissection gives a
/// tree of `tree_levels` levels, in which nodes may be empty; with 0 it gives none, and each separator
/// follows its halves.
INGOT_API elimination_order order_unknowns(const sparse::pattern& places,
                                           const ingot::sparse::ordering_options& options,
                                           int tree_levels = 0);

}  // namespace ingot::detail::direct
