#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "amg/classical/coarsen.hpp"
#include "amg/kernel/independent_sets.hpp"

// The first pass takes, again and again, the point with the greatest measure
//   (undecided dependants) + 2 (fine dependants)
// as coarse, and its dependants as fine. The second adds coarse points until any two strongly connected fine
// points depend on a common one.
namespace ingot::detail::amg {
namespace {

using namespace kernel::classical;
using kernel::i32;

struct host_graph {
  std::vector<i32> offsets{0};
  std::vector<i32> columns{};

  i32 size() const { return static_cast<i32>(offsets.size() - 1); }
  std::span<const i32> operator[](i32 i) const {
    return {columns.data() + offsets[i], columns.data() + offsets[i + 1]};
  }
};

/// The edges among the points from `first` up to `end`, numbered from 0.
host_graph part_of(graph_view whole, i32 first, i32 end) {
  host_graph part;
  part.offsets.reserve(end - first + 1);
  part.columns.reserve(whole.offsets[end] - whole.offsets[first]);
  for (i32 i = first; i < end; ++i) {
    for (i32 k = whole.offsets[i]; k < whole.offsets[i + 1]; ++k) {
      if (const i32 j = whole.columns[k]; j >= first && j < end) part.columns.push_back(j - first);
    }
    part.offsets.push_back(static_cast<i32>(part.columns.size()));
  }
  return part;
}

host_graph reversed(const host_graph& graph) {
  host_graph result{std::vector<i32>(graph.offsets.size()), std::vector<i32>(graph.columns.size())};
  for (const i32 j : graph.columns) ++result.offsets[j];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  for (i32 i = graph.size() - 1; i >= 0; --i) {
    for (const i32 j : graph[i]) result.columns[--result.offsets[j]] = i;
  }
  return result;
}

/// A ring of points for each measure. Of equals the oldest comes first, which keeps a grid's coarsening
/// regular.
class measure_queue {
 public:
  measure_queue(i32 points, std::int64_t greatest) : points_(points), nodes_(points + greatest + 1) {
    for (std::size_t head = points; head < nodes_.size(); ++head) {
      nodes_[head].previous = nodes_[head].next = static_cast<link>(head);
    }
  }

  void add(i32 point, std::int64_t measure) {
    const auto head = static_cast<link>(points_ + measure);
    nodes_[point] = {nodes_[head].previous, head, static_cast<link>(measure)};
    nodes_[head].previous = nodes_[nodes_[head].previous].next = point;
    top_ = std::max(top_, measure);
  }

  void remove(i32 point) {
    const node own = nodes_[point];
    nodes_[own.previous].next = own.next;
    nodes_[own.next].previous = own.previous;
  }

  void change(i32 point, std::int64_t by) {
    remove(point);
    add(point, nodes_[point].measure + by);
  }

  /// The point with the greatest measure, or -1 if none has any.
  i32 best() {
    while (top_ > 0 && nodes_[points_ + top_].next >= points_) --top_;
    return top_ > 0 ? static_cast<i32>(nodes_[points_ + top_].next) : -1;
  }

 private:
  using link = std::uint32_t;
  struct node {
    link previous;
    link next;
    link measure;
  };

  std::int64_t points_;
  /// The points, and then the head of each ring.
  std::vector<node> nodes_;
  std::int64_t top_ = 0;
};

void first_pass(const host_graph& needs, std::vector<i32>& states) {
  const host_graph dependants = reversed(needs);
  std::int64_t most = 0;
  for (i32 i = 0; i < needs.size(); ++i) most = std::max(most, std::ssize(dependants[i]));
  measure_queue queue(needs.size(), 2 * most);
  for (i32 i = 0; i < needs.size(); ++i) {
    if (states[i] == undecided) queue.add(i, std::ssize(dependants[i]));
  }
  const auto decide = [&](i32 i, point_state state) {
    states[i] = state;
    queue.remove(i);
  };
  const auto change_needs = [&](i32 i, int by) {
    for (const i32 j : needs[i]) {
      if (states[j] == undecided) queue.change(j, by);
    }
  };
  for (i32 i = queue.best(); i >= 0; i = queue.best()) {
    decide(i, coarse);
    for (const i32 j : dependants[i]) {
      if (states[j] != undecided) continue;
      decide(j, fine);
      change_needs(j, 1);
    }
    change_needs(i, -1);
  }
  std::ranges::replace(states, i32{undecided}, i32{fine});
}

void second_pass(const host_graph& needs, std::vector<i32>& states) {
  const graph_view graph{needs.offsets.data(), needs.columns.data()};
  for (i32 i = 0; i < needs.size(); ++i) {
    if (states[i] != fine) continue;
    i32 on_trial = -1;
    for (const i32 j : needs[i]) {
      if (states[j] != fine || share_coarse_point(graph, states.data(), i, j)) continue;
      if (on_trial >= 0) {
        // It would take two new coarse points, where i itself is one.
        states[on_trial] = fine;
        states[i] = coarse;
        break;
      }
      on_trial = j;
      states[j] = coarse;
    }
  }
}

void coarsen_block(graph_view whole, i32* states, i32 first, i32 end, passes which) {
  const host_graph needs = part_of(whole, first, end);
  std::vector<i32> own(states + first, states + end);
  first_pass(needs, own);
  if (which == passes::both) second_pass(needs, own);
  for (i32 i = first; i < end; ++i) {
    const bool is_interior = std::ssize(needs[i - first]) == whole.offsets[i + 1] - whole.offsets[i];
    if (is_interior && own[i - first] == coarse) states[i] = coarse;
  }
}

}  // namespace

array with_block_interiors(const csr& graph, const array& states, std::int64_t block, passes which) {
  const array result = sparse::copied_as(states.to(cpu), int32);
  step call("Ruge-Stuben passes", cpu);
  const graph_view whole = sparse::read_rows<i32>(call, graph.offsets().to(cpu), graph.columns().to(cpu));
  i32* const decided = call.write<i32>(result);
  const auto body = [&, decided](std::int64_t index) {
    const std::int64_t end = std::min((index + 1) * block, graph.rows());
    coarsen_block(whole, decided, static_cast<i32>(index * block), static_cast<i32>(end), which);
  };
  call.for_each_on_cpu(divide_up(graph.rows(), block), body, 1);
  return result.to(states.device());
}

}  // namespace ingot::detail::amg
