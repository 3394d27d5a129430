#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "tensor/network.hpp"

// An order of contraction as a binary tree, and what it costs.
namespace ingot::detail::tensor {

/// In rising order.
using label_set = std::vector<int>;

/// What it takes to make one tensor from the operands beneath it.
struct effort {
  /// In operations.
  double time = 0;
  /// The most elements of intermediate results that are alive at one time, and those alive at the end.
  double peak = 0;
  double held = 0;
};

/// Writing an intermediate element and reading it again takes about as long as so many operations.
inline constexpr double element_cost = 16;

/// Of a step over `volume` combinations of labels, which makes `size` elements.
inline double flops_of(double volume, double size) { return volume > size ? 2 * volume : volume; }

/// The peak while both are made, in this order.
inline double peak_of(const effort& first, const effort& second) {
  return std::max(first.peak, first.held + second.peak);
}

inline effort combine(const effort& a, const effort& b, double volume, double size, bool is_last) {
  const double held = is_last ? 0 : size;
  return {a.time + b.time + flops_of(volume, size) + element_cost * held,
          std::max(std::min(peak_of(a, b), peak_of(b, a)), a.held + b.held + held), held};
}

/// The operands come first, and the last node is the root.
struct tree {
  struct node {
    label_set labels;
    int left = -1;
    int right = -1;
    effort cost{};

    bool is_leaf() const { return left < 0; }
  };
  std::vector<node> nodes;

  int root() const { return static_cast<int>(nodes.size()) - 1; }
  const effort& cost() const { return nodes.back().cost; }
};

/// Joins the cheapest-looking pair of leaves or earlier results, again and again, by several measures, and
/// gives the quickest tree. Nothing if each of them comes to a tensor that is far too large to store.
std::optional<tree> greedy_tree(const network& whole, const tree& leaves);

}  // namespace ingot::detail::tensor
