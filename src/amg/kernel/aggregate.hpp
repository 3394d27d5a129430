#pragma once

#include "amg/kernel/rows.hpp"
#include "sparse/kernel/entries.hpp"

// Roots that are more than two strong connections apart, and the aggregates round them (Bell, Dalton and
// Olson, 2012).
namespace ingot::kernel::amg {

/// A point that is still open has a key between these two.
inline constexpr u32 not_a_root = 0;
inline constexpr u32 root = ~0U;

struct strong_graph {
  const i32* offsets;
  const i32* columns;
  const bool* strong;

  /// The greatest of the keys of a point and of those that it depends on.
  INGOT_FN u32 greatest_around(i64 point, const u32* keys) const {
    u32 most = keys[point];
    for (i32 k = offsets[point], end = offsets[point + 1]; k < end; ++k) {
      const u32 key = keys[columns[k]] & -static_cast<u32>(strong[k]);
      most = key > most ? key : most;
    }
    return most;
  }
};

struct draw_keys {
  static constexpr const char* source = "amg/kernel/aggregate.hpp";
  strong_graph g;
  u32* keys;
  u32* near;

  INGOT_FN void operator()(i64 point) const {
    bool depends = false;
    for (i32 k = g.offsets[point]; k < g.offsets[point + 1] && !depends; ++k) depends = g.strong[k];
    near[point] = keys[point] = depends ? 1 + scrambled(static_cast<u32>(point)) : not_a_root;
  }
};

struct spread_keys {
  static constexpr const char* source = "amg/kernel/aggregate.hpp";
  strong_graph g;
  const u32* keys;
  /// The greatest key within one connection. Once it is `root` or `not_a_root` it stays.
  u32* near;

  INGOT_FN void operator()(i64 point) const {
    if (near[point] != root && near[point] != not_a_root) near[point] = g.greatest_around(point, keys);
  }
};

struct choose_roots {
  static constexpr const char* source = "amg/kernel/aggregate.hpp";
  strong_graph g;
  const u32* near;
  u32* keys;
  entrywise::flags any_open;

  INGOT_FN void operator()(i64 point) const {
    const u32 key = keys[point];
    if (key == root || key == not_a_root) return;
    const u32 most = near[point] == root ? root : g.greatest_around(point, near);
    if (most == root || most == key) {
      keys[point] = most == key ? root : not_a_root;
    } else {
      any_open.set(0);
    }
  }
};

/// A point with no aggregate, which is -1, joins that of the neighbour on which it depends most.
template <class T>
struct join_aggregates {
  static constexpr const char* source = "amg/kernel/aggregate.hpp";
  strong_graph g;
  const T* values;
  const i32* before;
  i32* after;

  INGOT_FN void operator()(i64 point) const {
    i32 chosen = before[point];
    if (chosen < 0) {
      real_of<T> most = 0;
      for (i32 k = g.offsets[point], end = g.offsets[point + 1]; k < end; ++k) {
        const i32 other = before[g.columns[k]];
        if (!g.strong[k] || other < 0 || op::abs(values[k]) <= most) continue;
        most = op::abs(values[k]);
        chosen = other;
      }
    }
    after[point] = chosen;
  }
};

}  // namespace ingot::kernel::amg
