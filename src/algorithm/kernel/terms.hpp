#pragma once

#include "algorithm/kernel/lookup.hpp"
#include "algorithm/kernel/search.hpp"

// What can be tallied into bins. A Terms type gives the i-th term in two steps, so that many loads can be in
// flight before the first branch: fetch(i) only loads, and term(fetched) does the rest.
namespace ingot::kernel::algorithm {

template <class Amount>
struct term_of {
  /// Negative if there is nothing to add.
  i64 bin;
  Amount amount;
};

/// What a bin does with an amount.
enum class tally_rule : u8 { count, add, keep_greatest };

/// Each element is the number of a bin.
template <class T>
struct occurrences {
  using amount = u64;
  static constexpr tally_rule rule = tally_rule::count;

  const T* numbers;
  i64 bins;

  INGOT_FN T fetch(i64 i) const { return numbers[i]; }
  INGOT_FN term_of<u64> term(T number) const { return {number < bins ? i64{number} : -1, 1}; }
};

/// Each element falls between two edges.
template <class In, class T>
struct intervals {
  using amount = u64;
  static constexpr tally_rule rule = tally_rule::count;

  const In* values;
  const T* edges;
  i64 bins;
  /// For equal bins: (x - low) * scale is x's bin, unless that is within `doubt` of a whole number.
  T low;
  T scale;
  T doubt;

  INGOT_FN In fetch(i64 i) const { return values[i]; }
  INGOT_FN term_of<u64> term(In value) const {
    const auto x = static_cast<T>(value);
    const T place = (x - low) * scale;
    if (place > 0 && place < static_cast<T>(bins)) {
      const auto guess = static_cast<i32>(place);
      const T fraction = place - static_cast<T>(guess);
      if (fraction > doubt && fraction < 1 - doubt) return {guess, 1};
      if (x >= edges[guess] && x < edges[guess + 1]) return {guess, 1};
    }
    if (!(x >= edges[0] && x <= edges[bins])) return {-1, 1};
    return {ranks_in<true>(edges, bins, pack<T, 1>{{x}}).at[0] - 1, 1};
  }
};

/// Writes each element's bin, with `bins` itself for those in none.
template <class Intervals>
struct name_bins {
  static constexpr const char* source = "algorithm/kernel/terms.hpp";

  Intervals terms;
  i32* names;

  INGOT_FN void operator()(i64 i) const {
    const i64 bin = terms.term(terms.fetch(i)).bin;
    names[i] = static_cast<i32>(bin < 0 ? terms.bins : bin);
  }
};

/// Each value goes where an index array says, in row-major (outer, length, inner) bins.
template <class T, class Index>
struct scattered {
  using amount = T;
  static constexpr tally_rule rule = tally_rule::add;
  struct fetched {
    i64 line;
    Index index;
    T value;
  };

  lookup<Index> map;
  view3 values;
  bool flat;

  INGOT_FN fetched fetch(i64 i) const {
    return flat ? fetch_at({0, i, 0}) : fetch_at(map.template locate<false>(i));
  }
  INGOT_FN fetched fetch_at(const site& where) const {
    return {where.outer * map.length * map.inner.value + where.inner, map.index_at(where),
            load<T>(values.at(where))};
  }
  INGOT_FN term_of<T> term(const fetched& got) const {
    const i64 position = map.resolve(got.index);
    return {position < 0 ? -1 : got.line + position * map.inner.value, got.value};
  }
};

}  // namespace ingot::kernel::algorithm
