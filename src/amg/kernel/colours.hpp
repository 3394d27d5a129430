#pragma once

#include "amg/kernel/points.hpp"

namespace ingot::kernel::classical {

inline constexpr i32 no_colour = -1;

/// A point waits for its neighbours with greater hashes, and takes the first colour that none of them has. So
/// the colours are those of a sequential pass in that order, whichever threads run first.
struct take_colour {
  static constexpr const char* source = "amg/kernel/colours.hpp";
  static constexpr i32 window = 64;

  graph_view rows;
  /// The transpose, or null if it is the same.
  graph_view columns;
  i32* colours;
  /// Gets the round, if any point is still waiting.
  i32* unfinished;
  i32 round;

  /// Marks the neighbours' colours in the window that starts at `first`. False if it must wait.
  INGOT_FN bool look(graph_view graph, i32 i, i32 first, u64& taken) const {
    if (graph.offsets == nullptr) return true;
    const u32 own = scrambled(i);
    for (i32 k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k) {
      const i32 j = graph.columns[k];
      if (scrambled(j) <= own) continue;
      const i32 colour = atomic_load(colours + j);
      if (colour == no_colour) return false;
      if (colour >= first && colour < first + window) taken |= u64{1} << (colour - first);
    }
    return true;
  }

  INGOT_FN void operator()(i64 row) const {
    const auto i = static_cast<i32>(row);
    if (colours[i] != no_colour) return;
    for (i32 first = 0;; first += window) {
      u64 taken = 0;
      if (!look(rows, i, first, taken) || !look(columns, i, first, taken)) break;
      for (i32 bit = 0; bit < window; ++bit) {
        if ((taken >> bit & 1) == 0) return publish(colours + i, first + bit);
      }
    }
    if (atomic_load(unfinished) != round) publish(unfinished, round);
  }
};

/// x[i] += weights[i] (b - a x)[i] for points of one colour, none of which reads another.
template <class T>
struct relax_colour {
  static constexpr const char* source = "amg/kernel/colours.hpp";

  graph_view a;
  const T* values;
  const T* weights;
  const T* b;
  T* x;
  const i32* points;

  INGOT_FN void operator()(i64 at) const {
    const i32 i = points[at];
    T left = b[i];
    for (i32 k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      left = op::subtract(left, op::multiply(values[k], x[a.columns[k]]));
    }
    x[i] = op::add(x[i], op::multiply(weights[i], left));
  }
};

}  // namespace ingot::kernel::classical
