#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <numeric>

#include "direct/order/cpu/coarsen.hpp"
#include "direct/order/cpu/methods.hpp"
#include "direct/order/cpu/separator.hpp"

// Nested dissection. Halves are OpenMP tasks, and no choice depends on the threads, so the order repeats.
namespace ingot::detail::direct {
namespace {

/// Smaller pieces are not worth a task.
constexpr vertex task_size = 2048;
/// Smaller pieces hold too little of the fill to repay more than one sweep.
constexpr vertex careful_size = 2048;
constexpr vertex leaf_size = 256;

/// Whole connected parts on each side, as evenly as their order allows.
split split_between_parts(const graph& g, const sweep& parts) {
  const vertex cut = std::ranges::min(std::span(parts.parts).subspan(1, parts.parts.size() - 2), {},
                                      [&](vertex at) { return std::abs(at - g.size() / 2); });
  split halves{std::vector(g.size(), right)};
  for (vertex i = 0; i < cut; ++i) halves.sides[parts.order[i]] = left;
  return halves;
}

/// A graph with no small separator, such as a social network's, does better by minimum degree. So does one
/// from which only slivers can be cut, and cutting those one at a time would take quadratic time.
bool is_worthwhile(const split& chosen) {
  if (chosen.separator.empty()) return true;
  const auto total =
      static_cast<double>(chosen.weights[left] + chosen.weights[right] + chosen.weights[middle]);
  const auto smaller = static_cast<double>(std::min(chosen.weights[left], chosen.weights[right]));
  return chosen.cost() <= total / 4 && smaller >= total / 32;
}

class dissection {
 public:
  explicit dissection(const graph& whole) : whole_(whole) {}

  /// `piece` is the graph among the vertices of the whole that `order` lists. They are reordered in place.
  void run(const graph& piece, std::span<vertex> order) {
#pragma omp parallel if (piece.size() > task_size)
#pragma omp single
    guarded([&] { divide(piece, order, nullptr); });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// An exception must not leave a task.
  template <class Function>
  void guarded(Function function) noexcept {
    try {
      function();
    } catch (...) {
#pragma omp critical(ingot_dissection)
      failure_ = std::current_exception();
    }
  }

  void order_undivided(std::span<vertex> order) const { order_by_degree(whole_, order); }

  split choose_split(const graph& g, sweep& levels) {
    levels = sweep_from(g, g.size() - 1);
    if (levels.parts.size() > 2) return split_between_parts(g, levels);
    if (g.size() < careful_size) return split_at_level(g, levels);
    std::array<split, 3> found;
#pragma omp taskgroup
    {
      const bool in_parallel = g.size() > 16 * task_size;
#pragma omp task default(shared) if (in_parallel)
      guarded([&] { found[0] = split_at_level(g, levels); });
#pragma omp task default(shared) if (in_parallel)
      guarded([&] { found[1] = split_at_level(g, sweep_from(g, far_end(g, levels, g.size()))); });
      guarded([&] { found[2] = split_by_coarsening(g); });
    }
    return std::move(*std::ranges::min_element(found, {}, &split::cost));
  }

  /// What the two halves of a piece are cut from.
  struct division {
    std::shared_ptr<const graph> owner;
    const graph& piece;
    vertices members;
    vertices number;
  };

  void divide(const graph& piece, std::span<vertex> order, std::shared_ptr<const graph> owner) {
    sweep levels;
    const split chosen = choose_split(piece, levels);
    if (chosen.sides.empty() || !is_worthwhile(chosen)) return order_undivided(order);

    // Numbering each half by the sweep keeps neighbours near each other in memory.
    std::array<vertex, 3> starts{0, static_cast<vertex>(std::ranges::count(chosen.sides, left)),
                                 piece.size() - static_cast<vertex>(chosen.separator.size())};
    std::array<vertex, 3> next = starts;
    const auto parts = std::make_shared<division>(
        division{std::move(owner), piece, vertices(piece.size()), vertices(piece.size())});
    const vertices before(order.begin(), order.end());
    for (const vertex v : levels.order) {
      const side half = chosen.sides[v];
      parts->number[v] = half == middle ? -1 : next[half] - starts[half];
      parts->members[next[half]] = v;
      order[next[half]++] = before[v];
    }
    for (const side half : {left, right}) {
      const vertex first = starts[half];
      const vertex count = next[half] - first;
      auto shared = parts;
#pragma omp task firstprivate(shared, order, first, count) if (count > task_size)
      guarded([&] { descend(std::move(shared), first, order.subspan(first, count)); });
    }
  }

  void descend(std::shared_ptr<const division> from, vertex first, std::span<vertex> order) {
    if (std::ssize(order) <= leaf_size) return order_undivided(order);
    auto piece = std::make_shared<const graph>(
        subgraph(from->piece, std::span(from->members).subspan(first, order.size()), from->number));
    from.reset();
    const graph& half = *piece;
    divide(half, order, std::move(piece));
  }

  const graph& whole_;
  std::exception_ptr failure_;
};

/// Nearly dense rows would join every half to every other, so they are left out, and go last.
vertices dissect(const graph& g) {
  vertices order(g.size());
  std::iota(order.begin(), order.end(), 0);
  const double most =
      std::max(10 * std::sqrt(g.size()), 10.0 * static_cast<double>(g.neighbours.size()) / g.size());
  const auto dense =
      std::stable_partition(order.begin(), order.end(), [&](vertex v) { return g.degree(v) <= most; });
  if (dense == order.end()) {
    dissection(g).run(g, order);
    return order;
  }
  const std::span rest(order.begin(), dense);
  vertices number(g.size(), -1);
  for (vertex i = 0; i < std::ssize(rest); ++i) number[rest[i]] = i;
  dissection(g).run(subgraph(g, rest, number), rest);
  return order;
}

}  // namespace

vertices order_by_dissection(const graph& g) {
  const coarsening points = join_twins(g);
  if (points.parents.empty()) return dissect(g);
  vertices order;
  order.reserve(g.size());
  vertices firsts(points.coarse.size());
  std::exclusive_scan(points.coarse.weights.begin(), points.coarse.weights.end(), firsts.begin(), 0);
  for (const vertex point : dissect(points.coarse)) {
    for (vertex i = 0; i < points.coarse.weights[point]; ++i) order.push_back(firsts[point] + i);
  }
  return order;
}

}  // namespace ingot::detail::direct
