#include "tensor/order.hpp"

#include <bit>
#include <limits>
#include <map>
#include <numeric>

#include "core/fail.hpp"
#include "tensor/tree.hpp"

namespace ingot::detail::tensor {
namespace {

/// A search of n tensors tries 3^n / 2 splits.
constexpr int most_searched_whole = 12;
constexpr int window_size = 8;
constexpr int most_sweeps = 4;

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr double max_elements = 0x1p56;

/// Time decides between efforts whose peaks are within the allowance.
bool is_better(const effort& a, const effort& b, double allowance) {
  return std::pair(std::max(a.peak, allowance), a.time) < std::pair(std::max(b.peak, allowance), b.time);
}

/// Rebuilds the part of a tree between a node and some nodes beneath it, its inputs, in the best way: dynamic
/// programming over the subsets of the inputs.
class window {
 public:
  window(const network& whole, tree& order, int top, std::vector<int> inputs, std::vector<int> spare)
      : order_(order), top_(top), inputs_(std::move(inputs)), spare_(std::move(spare)) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      for (const int label : order.nodes[inputs_[i]].labels) holders_[label] |= 1U << i;
    }
    for (const int label : order.nodes[top].labels) holders_[label] |= everything() + 1;
    subsets_.resize(everything() + 1);
    for (const auto& [label, holders] : holders_) {
      const auto length = static_cast<double>(whole.lengths[label]);
      for (unsigned set = 1; set <= everything(); ++set) {
        if ((holders & set) != 0)
          ((holders & ~set) != 0 ? subsets_[set].size : subsets_[set].summed) *= length;
      }
    }
  }

  void optimise(double allowance) {
    for (unsigned set = 1; set <= everything(); ++set) {
      if (std::has_single_bit(set)) {
        subsets_[set].cost = order_.nodes[inputs_[std::countr_zero(set)]].cost;
      } else {
        choose_split(set, allowance);
      }
    }
    spare_.push_back(top_);
    build(everything());
  }

 private:
  struct subset {
    /// The products of the lengths of the labels that its result has, and of those summed within it.
    double size = 1;
    double summed = 1;
    effort cost{};
    unsigned first_part = 0;
  };

  unsigned everything() const { return (1U << inputs_.size()) - 1; }

  void choose_split(unsigned set, double allowance) {
    subset& both = subsets_[set];
    const bool is_last = set == everything() && top_ == order_.root();
    const unsigned others = set & (set - 1);
    for (unsigned part = others; part != 0; part = (part - 1) & others) {
      const subset& a = subsets_[set ^ part];
      const subset& b = subsets_[part];
      const double volume = both.size * (both.summed / (a.summed * b.summed));
      const effort cost = combine(a.cost, b.cost, volume, both.size, is_last);
      if (both.first_part != 0 && !is_better(cost, both.cost, allowance)) continue;
      both.cost = cost;
      both.first_part = set ^ part;
    }
  }

  int build(unsigned set) {
    if (std::has_single_bit(set)) return inputs_[std::countr_zero(set)];
    const int place = spare_.back();
    spare_.pop_back();
    const subset& best = subsets_[set];
    tree::node made{{}, build(best.first_part), build(set ^ best.first_part), best.cost};
    for (const auto& [label, holders] : holders_) {
      if ((holders & set) != 0 && (holders & ~set) != 0) made.labels.push_back(label);
    }
    order_.nodes[place] = std::move(made);
    return place;
  }

  tree& order_;
  int top_;
  std::vector<int> inputs_;
  /// The nodes in between, to use again.
  std::vector<int> spare_;
  /// For each label, a bit for each input that has it, and one more if the top does.
  std::map<int, unsigned> holders_;
  std::vector<subset> subsets_;
};

/// Each node that is not a leaf, after those beneath it, in the order that needs least memory.
std::vector<int> bottom_up(const tree& order) {
  std::vector<int> visited;
  std::vector<int> waiting{order.root()};
  while (!waiting.empty()) {
    const tree::node& next = order.nodes[waiting.back()];
    if (!next.is_leaf()) visited.push_back(waiting.back());
    waiting.pop_back();
    if (next.is_leaf()) continue;
    const effort& left = order.nodes[next.left].cost;
    const effort& right = order.nodes[next.right].cost;
    const bool left_first = peak_of(left, right) <= peak_of(right, left);
    waiting.push_back(left_first ? next.left : next.right);
    waiting.push_back(left_first ? next.right : next.left);
  }
  std::ranges::reverse(visited);
  return visited;
}

/// Optimises the window under a node that takes in the largest intermediate results.
void optimise_under(const network& whole, tree& order, int top, double allowance) {
  std::vector<int> inputs{order.nodes[top].left, order.nodes[top].right};
  std::vector<int> between;
  while (inputs.size() < window_size) {
    int& largest = *std::ranges::max_element(inputs, {}, [&](int i) { return order.nodes[i].cost.held; });
    const tree::node& opened = order.nodes[largest];
    if (opened.is_leaf()) break;
    between.push_back(std::exchange(largest, opened.left));
    inputs.push_back(opened.right);
  }
  window(whole, order, top, std::move(inputs), std::move(between)).optimise(allowance);
}

tree improved(const network& whole, tree order, double allowance) {
  const int count = static_cast<int>(whole.operands.size());
  if (count <= most_searched_whole) {
    std::vector<int> all(order.root());
    std::iota(all.begin(), all.end(), 0);
    window(whole, order, order.root(), {all.begin(), all.begin() + count}, {all.begin() + count, all.end()})
        .optimise(allowance);
    return order;
  }
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const effort before = order.cost();
    for (const int top : bottom_up(order)) optimise_under(whole, order, top, allowance);
    const effort& after = order.cost();
    if (!is_better({1.01 * after.time, after.peak}, before, allowance)) break;
  }
  return order;
}

label_set as_set(const dims& labels) {
  label_set set(labels.begin(), labels.end());
  std::ranges::sort(set);
  return set;
}

/// The operands, each without the labels that nothing else has.
tree leaves_of(const network& whole) {
  std::vector<int> holders(whole.lengths.size());
  tree leaves;
  for (const dims& axes : whole.operands) {
    leaves.nodes.push_back({as_set(distinct_labels(axes))});
    for (const int label : leaves.nodes.back().labels) ++holders[label];
  }
  for (tree::node& leaf : leaves.nodes)
    std::erase_if(leaf.labels,
                  [&](int label) { return holders[label] == 1 && !contains(whole.result, label); });
  return leaves;
}

[[noreturn]] void refuse_size() {
  fail<size_error>("einsum",
                   "no order was found whose intermediate results have at most {} axes and 2^56 elements",
                   max_rank);
}

tree best_tree(const network& whole, einsum_goal goal) {
  tree order = leaves_of(whole);
  const std::size_t count = whole.operands.size();
  if (count == 1) return order;
  if (count <= most_searched_whole) {
    order.nodes.resize(2 * count - 1);
    order.nodes.back().labels = as_set(distinct_labels(whole.result));
  } else if (std::optional<tree> start = greedy_tree(whole, order)) {
    order = std::move(*start);
  } else {
    refuse_size();
  }
  order = improved(whole, std::move(order), unlimited);
  if (goal == einsum_goal::time) return order;
  // The leanest order saves memory even in parts that do not set the peak, at any cost in time.
  tree leanest = improved(whole, std::move(order), 0);
  tree quicker = improved(whole, leanest, leanest.cost().peak);
  return is_better(quicker.cost(), leanest.cost(), 0) ? quicker : leanest;
}

}  // namespace

std::vector<pairing> choose_order(const network& whole, einsum_goal goal) {
  const tree order = best_tree(whole, goal);
  const int count = static_cast<int>(whole.operands.size());
  if (count == 1) return {{0, std::nullopt, order.nodes[0].labels}};

  std::vector<pairing> steps;
  const auto add = [&](int left, std::optional<int> right, const label_set& labels) {
    if (labels.size() > max_rank || whole.size_of(labels) > max_elements) refuse_size();
    steps.push_back({left, right, labels});
    return count + static_cast<int>(steps.size()) - 1;
  };
  std::vector<int> numbers(order.nodes.size());
  const auto number_of = [&](int place) {
    if (place >= count) return numbers[place];
    const label_set& kept = order.nodes[place].labels;
    return std::ssize(kept) < distinct_labels(whole.operands[place]).size() ? add(place, {}, kept) : place;
  };
  for (const int place : bottom_up(order)) {
    const tree::node& made = order.nodes[place];
    const int left = number_of(made.left);
    numbers[place] = add(left, number_of(made.right), made.labels);
  }
  return steps;
}

}  // namespace ingot::detail::tensor
