#include "direct/order/cpu/separator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>

#include "direct/order/cpu/coarsen.hpp"

namespace ingot::detail::direct {
namespace {

constexpr int most_passes = 6;
constexpr double tolerated_loss = 1.3;
constexpr vertex coarsest = 100;

double cost_of(const std::array<std::int64_t, 3>& weights) {
  if (weights[left] == 0 || weights[right] == 0) return std::numeric_limits<double>::infinity();
  const auto total = static_cast<double>(weights[left] + weights[right] + weights[middle]);
  const double unevenness = total * total / (4.0 * static_cast<double>(weights[left] * weights[right]));
  return static_cast<double>(weights[middle]) * unevenness;
}

/// Fiduccia and Mattheyses's method for vertex separators. A pass moves vertices out of the separator to one
/// side only, and each draws its neighbours on the other side in. It goes on past a minimum, and returns to
/// the best.
class refinement {
 public:
  refinement(const graph& g, split& state) : g_(g), state_(state), gains_(new vertex[g.size()]) {}

  void run() {
    side to = state_.weights[left] < state_.weights[right] ? left : right;
    for (int pass = 0, failures = 0; pass < most_passes && failures < 2; ++pass) {
      failures = sweep_toward(to) ? 0 : failures + 1;
      to = to == left ? right : left;
    }
  }

 private:
  struct candidate {
    vertex gain;
    /// Among equal gains the newest goes first, so that the moves stay together.
    vertex age;
    vertex which;
    bool operator<(const candidate& other) const {
      return gain != other.gain ? gain < other.gain : age < other.age;
    }
  };
  struct change {
    vertex which;
    side from;
  };

  bool sweep_toward(side to) {
    const side other = to == left ? right : left;
    heap_.clear();
    log_.clear();
    for (const vertex v : state_.separator) offer(v, gain_of(v, other));

    double best = state_.cost();
    std::size_t kept = 0;
    // Moves that gain nothing are cheap beside a long separator, and let a whole stretch of it slide.
    const std::size_t patience = 64 + std::min<std::size_t>(state_.separator.size() / 4, 1024);
    for (std::size_t idle = 0; !heap_.empty() && idle < patience; ++idle) {
      std::ranges::pop_heap(heap_, std::less());
      const candidate top = heap_.back();
      heap_.pop_back();
      if (state_.sides[top.which] != middle || gains_[top.which] != top.gain) continue;
      move_out(top.which, to, other);
      const double cost = state_.cost();
      if (cost > tolerated_loss * best) break;
      if (cost < best) {
        best = cost;
        kept = log_.size();
        idle = 0;
      }
    }
    keep_first(kept);
    return kept > 0;
  }

  vertex gain_of(vertex v, side other) const {
    vertex gain = g_.weights[v];
    for (const vertex u : g_.around(v)) gain -= state_.sides[u] == other ? g_.weights[u] : 0;
    return gain;
  }

  void offer(vertex v, vertex gain) {
    gains_[v] = gain;
    heap_.push_back({gain, ++clock_, v});
    std::ranges::push_heap(heap_, std::less());
  }

  void place(vertex v, side to) {
    state_.weights[state_.sides[v]] -= g_.weights[v];
    state_.weights[to] += g_.weights[v];
    state_.sides[v] = to;
  }

  void move_out(vertex v, side to, side other) {
    log_.push_back({v, middle});
    place(v, to);
    for (const vertex drawn : g_.around(v)) {
      if (state_.sides[drawn] != other) continue;
      log_.push_back({drawn, other});
      place(drawn, middle);
      offer(drawn, gain_of(drawn, other));
      for (const vertex u : g_.around(drawn)) {
        if (state_.sides[u] == middle) offer(u, gains_[u] + g_.weights[drawn]);
      }
    }
  }

  void keep_first(std::size_t count) {
    for (; log_.size() > count; log_.pop_back()) place(log_.back().which, log_.back().from);
    for (const change& made : log_) {
      if (made.from != middle) state_.separator.push_back(made.which);
    }
    std::erase_if(state_.separator, [&](vertex v) { return state_.sides[v] != middle; });
  }

  const graph& g_;
  split& state_;
  /// Set only for vertices that enter the separator, so the rest is never touched.
  std::unique_ptr<vertex[]> gains_;
  std::vector<candidate> heap_;
  std::vector<change> log_;
  vertex clock_ = 0;
};

std::int64_t total_weight(const graph& g) {
  return std::reduce(g.weights.begin(), g.weights.end(), std::int64_t{0});
}

split best_of_sweeps(const graph& g) {
  const sweep first = sweep_from(g, 0);
  return std::ranges::min(split_at_level(g, first),
                          split_at_level(g, sweep_from(g, far_end(g, first, g.size()))), {}, &split::cost);
}

}  // namespace

double split::cost() const { return cost_of(weights); }

split split_at_level(const graph& g, const sweep& levels) {
  split best{std::vector(g.size(), right)};
  std::array<std::int64_t, 3> weights{0, total_weight(g), 0};
  std::size_t chosen = 0;
  for (std::size_t level = 0; level + 1 < levels.levels.size(); ++level) {
    weights[left] += std::exchange(weights[middle], 0);
    for (vertex i = levels.levels[level]; i < levels.levels[level + 1]; ++i)
      weights[middle] += g.weights[levels.order[i]];
    weights[right] -= weights[middle];
    if (level > 0 && cost_of(weights) >= best.cost()) continue;
    best.weights = weights;
    chosen = level;
  }
  for (vertex i = 0; i < levels.levels[chosen]; ++i) best.sides[levels.order[i]] = left;
  best.separator.assign(levels.order.begin() + levels.levels[chosen],
                        levels.order.begin() + levels.levels[chosen + 1]);
  for (const vertex v : best.separator) best.sides[v] = middle;
  refinement(g, best).run();
  return best;
}

split split_by_coarsening(const graph& g) {
  if (g.size() <= coarsest) return best_of_sweeps(g);
  const coarsening next =
      join_pairs(g, static_cast<vertex>(std::max<std::int64_t>(2, 2 * total_weight(g) / coarsest)));
  if (next.coarse.size() > 0.85 * g.size()) return best_of_sweeps(g);

  const split rough = split_by_coarsening(next.coarse);
  split fine{std::vector<side>(g.size()), rough.weights};
  for (vertex v = 0; v < g.size(); ++v) {
    fine.sides[v] = rough.sides[next.parents[v]];
    if (fine.sides[v] == middle) fine.separator.push_back(v);
  }
  refinement(g, fine).run();
  return fine;
}

}  // namespace ingot::detail::direct
