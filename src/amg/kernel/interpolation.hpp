#pragma once

#include "amg/kernel/points.hpp"

// The weights of one row at a time, on a pattern that is given. An entry "opposes" if its sign is not that of
// its row's diagonal, as every strong one does. A neighbour with no strong connection of its own has no error
// left after smoothing, so its entry drops out.
namespace ingot::kernel::classical {

template <class T>
INGOT_FN bool opposes(T value, T diagonal) {
  return diagonal > 0 ? value < 0 : value > 0;
}

template <class T>
struct weighing {
  static constexpr const char* source = "amg/kernel/interpolation.hpp";

  graph_view a;
  const T* values;
  const T* diagonal;
  const bool* is_isolated;
  /// The points that each row is interpolated from. A row that holds itself just keeps its value.
  graph_view from;
  T* weights;

  /// Whether that settles the row.
  INGOT_FN bool copies_or_is_empty(i32 i) const {
    const i32 first = from.offsets[i];
    if (first == from.offsets[i + 1]) return true;
    if (from.columns[first] != i) return false;
    weights[first] = 1;
    return true;
  }

  INGOT_FN void scale_row(i32 i, f64 factor) const {
    for (i32 q = from.offsets[i]; q < from.offsets[i + 1]; ++q)
      weights[q] = static_cast<T>(weights[q] * factor);
  }
};

/// w[i, j] = -(a[i, j] / d) (the sum of the row's other entries) / (the sum of those interpolated from).
/// Stuben's form takes the entries that do not oppose out of the first sum and adds them to d = a[i, i].
template <class T>
struct direct_weights : weighing<T> {
  bool separates_signs;

  INGOT_FN void operator()(i64 row) const {
    const auto i = static_cast<i32>(row);
    if (this->copies_or_is_empty(i)) return;
    const T own = this->diagonal[i];
    f64 opposing = 0;
    f64 agreeing = 0;
    f64 used = 0;
    i32 q = this->from.offsets[i];
    for (i32 k = this->a.offsets[i]; k < this->a.offsets[i + 1]; ++k) {
      const i32 j = this->a.columns[k];
      const T value = this->values[k];
      if (this->from.holds(i, j, q)) {
        this->weights[q++] = value;
        used += value;
      }
      if (j != i && !this->is_isolated[j]) (opposes(value, own) ? opposing : agreeing) += value;
    }
    const bool separates = separates_signs || !opposes<f64>(opposing + agreeing, own);
    const f64 pull = separates ? opposing / (own + agreeing) : (opposing + agreeing) / own;
    this->scale_row(i, used == 0 ? 0 : -pull / used);
  }
};

/// w[i, j] = -(a[i, j] + the sum over strong fine k of a[i, k] b[k, j] / s[k]) / d, where s[k] sums b[k, :]
/// over the points interpolated from, and d is a[i, i] with the entries that are not otherwise used. For
/// extended+i, s[k] has b[k, i] too, whose share goes to d.
template <class T>
struct distributed_weights : weighing<T> {
  /// A sum that has cancelled to this share of its terms is no divisor.
  static constexpr f64 cancelled = 0.01;
  /// Nor is a d that is this share of the diagonal.
  static constexpr f64 vanished = 1e-4;

  const bool* strong;
  /// The entries of a that fine points have in coarse columns: all, or those that oppose.
  graph_view b;
  const T* b_values;
  bool includes_self;

  /// Shares out a[i, k], and returns the part that is left for d.
  INGOT_FN f64 distribute(i32 i, i32 k, T value) const {
    T back = 0;
    if (includes_self) {
      const i32 at = this->a.find(k, i);
      if (at >= 0 && opposes(this->values[at], this->diagonal[k])) back = this->values[at];
    }
    f64 sum = back;
    f64 size = libm::fabs(back);
    any_shared(b, k, this->from, i, [&](i32 p, i32) {
      sum += b_values[p];
      size += libm::fabs(b_values[p]);
      return false;
    });
    if (libm::fabs(sum) <= cancelled * size) return value;
    const f64 share = value / sum;
    any_shared(b, k, this->from, i, [&](i32 p, i32 q) {
      this->weights[q] += static_cast<T>(share * b_values[p]);
      return false;
    });
    return share * back;
  }

  INGOT_FN void operator()(i64 row) const {
    const auto i = static_cast<i32>(row);
    if (this->copies_or_is_empty(i)) return;
    const i32 first = this->from.offsets[i];
    const i32 end = this->from.offsets[i + 1];
    for (i32 q = first; q < end; ++q) this->weights[q] = 0;
    const f64 own = this->diagonal[i];
    f64 d = own;
    i32 next = first;
    for (i32 k = this->a.offsets[i]; k < this->a.offsets[i + 1]; ++k) {
      const i32 j = this->a.columns[k];
      if (j == i || this->is_isolated[j]) continue;
      while (next < end && this->from.columns[next] < j) ++next;
      if (this->from.holds(i, j, next)) {
        this->weights[next] += this->values[k];
      } else {
        d += strong[k] ? distribute(i, j, this->values[k]) : this->values[k];
      }
    }
    if (d / own <= vanished) {
      // The weights then add up to 1.
      d = 0;
      for (i32 q = first; q < end; ++q) d -= this->weights[q];
    }
    this->scale_row(i, d == 0 ? 0 : -1 / d);
  }
};

}  // namespace ingot::kernel::classical
