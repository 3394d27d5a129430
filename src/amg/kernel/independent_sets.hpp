#pragma once

#include "amg/kernel/points.hpp"

// The rounds of PMIS and CLJP. Row i of the graph holds the points that i depends on. No loop's result
// depends on the order of its threads.
namespace ingot::kernel::classical {

/// An isolated point depends on none, so it needs no correction.
enum point_state : i32 { undecided, coarse, fine, isolated };

INGOT_FN bool share_coarse_point(graph_view graph, const i32* states, i32 i, i32 j) {
  return any_shared(graph, i, graph, j, [=](i32 k, i32) { return states[graph.columns[k]] == coarse; });
}

struct selection {
  static constexpr const char* source = "amg/kernel/independent_sets.hpp";

  graph_view graph;
  i32* states;
  /// How many depend on each point. CLJP counts only open dependences.
  i32* measures;
  /// The last round in which each point lost to a neighbour.
  i32* beaten;
  /// For CLJP, the dependences that no coarse point accounts for yet; else null.
  bool* open;
  i32 round;
};

struct count_dependants : selection {
  INGOT_FN void operator()(i64 i) const {
    for (i32 k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k) atomic_add(measures + graph.columns[k], 1);
  }
};

/// Both ends of each edge are judged from the one that depends, so the transpose is not needed.
struct contest : selection {
  INGOT_FN u64 rank(i32 i) const { return static_cast<u64>(measures[i]) << 32 | scrambled(i); }

  INGOT_FN void operator()(i64 row) const {
    const auto i = static_cast<i32>(row);
    if (states[i] != undecided) return;
    const u64 own = rank(i);
    for (i32 k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k) {
      const i32 j = graph.columns[k];
      if (states[j] == undecided) publish(beaten + (rank(j) < own ? j : i), round);
    }
  }
};

struct promote_unbeaten : selection {
  INGOT_FN void operator()(i64 i) const {
    if (states[i] == undecided && beaten[i] != round) states[i] = coarse;
  }
};

/// CLJP's two rules: a coarse point needs no other, and i needs j no longer if both depend on one coarse
/// point.
struct close_dependences : selection {
  INGOT_FN void operator()(i64 row) const {
    const auto i = static_cast<i32>(row);
    for (i32 k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k) {
      if (!open[k]) continue;
      const i32 j = graph.columns[k];
      if (states[j] == undecided) {
        if (states[i] != coarse && !share_coarse_point(graph, states, i, j)) continue;
        atomic_add(measures + j, -1);
      }
      open[k] = false;
    }
  }
};

/// In PMIS a point is fine once it depends on a coarse one; in CLJP, once none needs it.
struct settle_fine : selection {
  /// Gets the round, if any point is still undecided.
  i32* unfinished;

  INGOT_FN bool is_fine(i64 i) const {
    if (open != nullptr) return measures[i] == 0;
    for (i32 k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k) {
      if (atomic_load(states + graph.columns[k]) == coarse) return true;
    }
    return false;
  }

  INGOT_FN void operator()(i64 i) const {
    if (states[i] != undecided) return;
    if (is_fine(i)) return publish(states + i, fine);
    if (atomic_load(unfinished) != round) publish(unfinished, round);
  }
};

}  // namespace ingot::kernel::classical
