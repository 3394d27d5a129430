#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "direct/order/cpu/methods.hpp"
#include "parallel/threads.hpp"

namespace ingot::detail::direct {
namespace {

/// The steps of an elimination, each below the first later one that its column reaches.
struct elimination_tree {
  /// The roots have one more, after the last step.
  vertices parents;
  vertices sizes;
  vertices first_child;
  vertices next_sibling;

  elimination_tree(const graph& g, const vertices& order)
      : parents(g.size(), g.size()),
        sizes(g.size() + 1, 1),
        first_child(g.size() + 1, -1),
        next_sibling(g.size()) {
    const vertex top = g.size();
    vertices steps(top);
    for_ranges(top, default_grain, [&](std::int64_t first, std::int64_t end) {
      for (auto step = static_cast<vertex>(first); step < end; ++step) steps[order[step]] = step;
    });
    vertices ancestors(top, top);
    for (vertex step = 0; step < top; ++step) {
      for (const vertex other : g.around(order[step])) {
        for (vertex at = steps[other]; at < step;) {
          const vertex next = std::exchange(ancestors[at], step);
          if (next == top) parents[at] = step;
          at = next;
        }
      }
    }
    for (vertex step = 0; step < top; ++step) {
      sizes[parents[step]] += sizes[step];
      next_sibling[step] = std::exchange(first_child[parents[step]], step);
    }
  }
};

/// Gives nodes of a binary tree, numbered from 1 at the root, to steps. A step left at 0 has its parent's.
class binary_fit {
 public:
  binary_fit(const elimination_tree& tree, vertex first_leaf)
      : nodes(tree.parents.size()), tree_(tree), first_leaf_(first_leaf) {
    vertices roots;
    add_children(static_cast<vertex>(nodes.size()), roots);
    divide(std::move(roots), 1);
  }

  vertices nodes;

 private:
  auto by_size() const {
    return [this](vertex step) { return std::pair(tree_.sizes[step], step); };
  }

  void add_children(vertex step, vertices& heap) const {
    for (vertex child = tree_.first_child[step]; child >= 0; child = tree_.next_sibling[child]) {
      heap.push_back(child);
      std::ranges::push_heap(heap, {}, by_size());
    }
  }

  void divide(vertices roots, vertex node) {
    std::int64_t total = 0;
    for (const vertex root : roots) {
      nodes[root] = node;
      total += tree_.sizes[root];
    }
    if (node >= first_leaf_) return;
    // Steps stay in this node until what is below them can be shared between two.
    std::ranges::make_heap(roots, {}, by_size());
    for (; !roots.empty() && tree_.sizes[roots.front()] > 0.9 * static_cast<double>(total); --total) {
      std::ranges::pop_heap(roots, {}, by_size());
      const vertex kept = roots.back();
      roots.pop_back();
      add_children(kept, roots);
    }
    std::ranges::sort(roots, std::greater(), by_size());
    std::array<vertices, 2> halves;
    std::array<std::int64_t, 2> loads{};
    for (const vertex root : roots) {
      const int lighter = loads[1] < loads[0] ? 1 : 0;
      halves[lighter].push_back(root);
      loads[lighter] += tree_.sizes[root];
    }
    for (const int half : {0, 1}) {
      if (!halves[half].empty()) divide(std::move(halves[half]), 2 * node + half);
    }
  }

  const elimination_tree& tree_;
  vertex first_leaf_;
};

}  // namespace

vertices fit_to_tree(const graph& g, vertices& order, int levels) {
  const elimination_tree tree(g, order);
  vertices nodes = binary_fit(tree, 1 << (levels - 1)).nodes;
  vertices sizes((1 << levels) - 1);
  // Deeper levels come first.
  const auto place_of = [&](vertex node) {
    return (1 << levels) - 3 * static_cast<vertex>(std::bit_floor(static_cast<unsigned>(node))) + node;
  };
  for (vertex step = g.size() - 1; step >= 0; --step) {
    if (nodes[step] == 0) nodes[step] = nodes[tree.parents[step]];
    ++sizes[place_of(nodes[step])];
  }
  vertices next(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), next.begin(), 0);
  vertices regrouped(order.size());
  for (vertex step = 0; step < g.size(); ++step) regrouped[next[place_of(nodes[step])]++] = order[step];
  order = std::move(regrouped);
  return sizes;
}

}  // namespace ingot::detail::direct
