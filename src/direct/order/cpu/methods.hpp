#pragma once

#include "direct/order/cpu/graph.hpp"
#include "ingot/dims.hpp"

// Each gives the vertex to eliminate at each step.
namespace ingot::detail::direct {

/// Orders `members` in place by approximate minimum degree, knowing that their other neighbours come later.
/// Returns about how many multiplications Cholesky's method then takes.
double order_by_degree(const graph& g, std::span<vertex> members);

vertices order_by_dissection(const graph& g);
vertices order_by_metis(const graph& g);
vertices order_by_band(const graph& g);
/// The vertices are the points of the box, in row-major order.
vertices order_by_planes(const graph& g, const dims& box);

/// Finds a binary tree of so many levels in an order's elimination tree, and regroups the order to suit it,
/// which changes no fill. Returns the sizes of the nodes, as elimination_order has them.
vertices fit_to_tree(const graph& g, vertices& order, int levels);

}  // namespace ingot::detail::direct
