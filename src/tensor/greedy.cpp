#include <iterator>
#include <queue>
#include <tuple>

#include "tensor/tree.hpp"

namespace ingot::detail::tensor {
namespace {

/// A later search will not bring a tensor of this size down to one that can be stored.
constexpr double hopeless_size = 1e24;

/// A label that very many tensors share pairs each with so many of them, which keeps the work near linear.
constexpr std::ptrdiff_t most_partners = 8;

/// Rates a pair by its sizes and its result's. Least is best.
using measure = double (*)(double a, double b, double result);

constexpr measure measures[] = {
    [](double a, double b, double result) { return result - a - b; },
    [](double a, double b, double result) { return result / (a + b); },
    [](double /*a*/, double /*b*/, double result) { return result; },
    // Goes on from the largest tensor, and so sweeps across a lattice.
    [](double a, double b, double result) { return result / (std::max(a, b) * std::max(a, b)); },
};

class greedy_search {
 public:
  greedy_search(const network& whole, const tree& leaves, measure rate)
      : whole_(whole), rate_(rate), holders_(whole.lengths.size()) {
    for (const tree::node& leaf : leaves.nodes) add(leaf);
  }

  std::optional<tree> run() {
    const std::size_t node_count = 2 * made_.nodes.size() - 1;
    while (made_.nodes.size() < node_count) {
      const auto [a, b] = next_pair();
      if (!join(a, b, made_.nodes.size() + 1 == node_count)) return std::nullopt;
    }
    return std::move(made_);
  }

 private:
  using rated_pair = std::tuple<double, int, int>;
  using queue = std::priority_queue<rated_pair, std::vector<rated_pair>, std::greater<>>;

  /// Leaves in `kept_` the labels that outlive the pair, and returns the pair's volume.
  double merge(int a, int b) {
    const label_set& first = made_.nodes[a].labels;
    const label_set& second = made_.nodes[b].labels;
    kept_.clear();
    std::ranges::set_union(first, second, std::back_inserter(kept_));
    const double volume = whole_.size_of(kept_);
    std::erase_if(kept_, [&](int label) {
      const auto is_of_pair = [&](int holder) { return holder == a || holder == b; };
      return std::ranges::all_of(holders_[label], is_of_pair) && !contains(whole_.result, label);
    });
    return volume;
  }

  void add(tree::node made) {
    const int added = static_cast<int>(made_.nodes.size());
    sizes_.push_back(whole_.size_of(made.labels));
    used_.push_back(false);
    for (const int label : made.labels) holders_[label].push_back(added);
    made_.nodes.push_back(std::move(made));
    unrated_.push_back(added);
    smallest_.emplace(sizes_[added], added, added);
  }

  /// Rates a tensor with the earlier ones that share a label.
  void rate_pairs(int tensor) {
    std::vector<int> partners;
    for (const int label : made_.nodes[tensor].labels) {
      const std::vector<int>& holders = holders_[label];
      const auto end = std::ranges::lower_bound(holders, tensor);
      partners.insert(partners.end(), end - std::min(most_partners, end - holders.begin()), end);
    }
    std::ranges::sort(partners);
    partners.erase(std::unique(partners.begin(), partners.end()), partners.end());
    for (const int other : partners) {
      merge(other, tensor);
      pairs_.emplace(rate_(sizes_[other], sizes_[tensor], whole_.size_of(kept_)), other, tensor);
    }
  }

  std::optional<std::pair<int, int>> pop_unused(queue& from) {
    while (!from.empty()) {
      const auto [rating, a, b] = from.top();
      from.pop();
      if (!used_[a] && !used_[b]) return std::pair(a, b);
    }
    return std::nullopt;
  }

  /// When no tensors share a label, the two smallest.
  std::pair<int, int> next_pair() {
    for (const int tensor : std::exchange(unrated_, {})) rate_pairs(tensor);
    if (const auto pair = pop_unused(pairs_)) return *pair;
    return {pop_unused(smallest_).value().first, pop_unused(smallest_).value().first};
  }

  bool join(int a, int b, bool is_last) {
    const double volume = merge(a, b);
    const double size = whole_.size_of(kept_);
    if (size > hopeless_size) return false;
    for (const int tensor : {a, b}) {
      used_[tensor] = true;
      for (const int label : made_.nodes[tensor].labels) std::erase(holders_[label], tensor);
    }
    add({kept_, a, b, combine(made_.nodes[a].cost, made_.nodes[b].cost, volume, size, is_last)});
    return true;
  }

  const network& whole_;
  measure rate_;
  tree made_;
  std::vector<double> sizes_;
  std::vector<bool> used_;
  /// For each label, the unused tensors that have it, in rising order.
  std::vector<std::vector<int>> holders_;
  std::vector<int> unrated_;
  queue pairs_;
  /// Each tensor by its size, as a pair with itself.
  queue smallest_;
  label_set kept_;
};

}  // namespace

std::optional<tree> greedy_tree(const network& whole, const tree& leaves) {
  std::optional<tree> best;
  for (const measure rate : measures) {
    std::optional<tree> found = greedy_search(whole, leaves, rate).run();
    if (found && (!best || found->cost().time < best->cost().time)) best = std::move(found);
  }
  return best;
}

}  // namespace ingot::detail::tensor
