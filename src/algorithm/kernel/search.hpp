#pragma once

#include "algorithm/kernel/integers.hpp"

// Searches in sorted vectors. They stay inside a vector even if it is not sorted.
namespace ingot::kernel::algorithm {

/// The order of sort(), in which NaN is last.
template <class T>
INGOT_FN bool sorts_before(T a, T b) {
  if constexpr (is_float<T>) return !(a >= b) & !is_nan(a);
  return a < b;
}

/// For each value, how many of `length` elements sort before it, or with Right do not sort after it.
/// Every search takes the same steps, so their loads overlap and there is no branch to mispredict.
template <bool Right, class T, int Batch>
INGOT_FN pack<i64, Batch> ranks_in(const T* sorted, i64 length, const pack<T, Batch>& values) {
  pack<i64, Batch> ranks = {};
  while (length > 0) {
    const i64 half = (length + 1) / 2;
    INGOT_UNROLL
    for (int k = 0; k < Batch; ++k) {
      const T probe = sorted[ranks.at[k] + half - 1];
      const bool beyond = Right ? !sorts_before(values.at[k], probe) : sorts_before(probe, values.at[k]);
      ranks.at[k] += half & -i64{beyond};
    }
    length /= 2;
  }
  return ranks;
}

/// An index takes Batch neighbouring values.
template <class T, bool Right, int Batch>
struct search {
  static constexpr const char* source = "algorithm/kernel/search.hpp";

  const T* sorted;
  i64 length;
  const T* values;
  i64* ranks;
  i64 count;

  INGOT_FN void operator()(i64 i) const {
    pack<T, Batch> mine;
    INGOT_UNROLL
    for (int k = 0; k < Batch; ++k) mine.at[k] = values[lesser(i * Batch + k, count - 1)];
    const pack<i64, Batch> found = ranks_in<Right>(sorted, length, mine);
    INGOT_UNROLL
    for (int k = 0; k < Batch; ++k) {
      if (i * Batch + k < count) ranks[i * Batch + k] = found.at[k];
    }
  }
};

template <class T>
struct sorted_pair {
  const T* a;
  const T* b;
  i64 a_length;
  i64 b_length;

  /// How many of the first `outputs` merged elements come from a, if that is between `low` and `high`.
  INGOT_FN i64 taken_from_a(i64 outputs, i64 low, i64 high) const {
    low = low > outputs - b_length ? low : outputs - b_length;
    high = lesser(high, lesser(outputs, a_length));
    while (low < high) {
      const i64 middle = (low + high) >> 1;
      if (sorts_before(b[outputs - 1 - middle], a[middle])) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
};

inline constexpr int merge_span = 1024;

/// Finds where the merge stands at each multiple of merge_span, which shortens the searches in between.
template <class T>
struct merge_splits {
  static constexpr const char* source = "algorithm/kernel/search.hpp";

  sorted_pair<T> inputs;
  i64* splits;

  INGOT_FN void operator()(i64 i) const {
    splits[i] = inputs.taken_from_a(i * merge_span, 0, inputs.a_length);
  }
};

/// An index makes Ways runs of Length outputs, a step of each in turn, since each step waits for the last.
template <class T, int Length, int Ways = 1>
struct merge_run {
  static constexpr const char* source = "algorithm/kernel/search.hpp";
  static_assert(merge_span % (Length * Ways) == 0);

  sorted_pair<T> inputs;
  const i64* splits;
  T* to;

  INGOT_FN void operator()(i64 index) const {
    const i64 first = index * (Length * Ways);
    const i64 split = splits[first / merge_span];
    const i64 end = lesser(first + Length * Ways, inputs.a_length + inputs.b_length);
    const i64 run = (end - first) / Ways;
    i64 taken[Ways];
    INGOT_UNROLL
    for (int way = 0; way < Ways; ++way)
      taken[way] = inputs.taken_from_a(first + way * run, split, split + first % merge_span + way * run);
    for (i64 at = first; at < first + run; ++at) {
      INGOT_UNROLL
      for (int way = 0; way < Ways; ++way) write(at + way * run, taken[way]);
    }
    for (i64 at = first + Ways * run; at < end; ++at) write(at, taken[Ways - 1]);
  }

  INGOT_FN void write(i64 at, i64& taken) const {
    const T x = inputs.a[lesser(taken, inputs.a_length - 1)];
    const T y = inputs.b[lesser(at - taken, inputs.b_length - 1)];
    const bool from_a = (at - taken >= inputs.b_length) | ((taken < inputs.a_length) & !sorts_before(y, x));
    to[at] = select(from_a, x, y);
    taken += from_a;
  }
};

}  // namespace ingot::kernel::algorithm
