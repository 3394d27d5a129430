#pragma once

#include "algorithm/kernel/integers.hpp"
#include "algorithm/kernel/memory.hpp"
#include "parallel/kernel/atomic.hpp"

// Gathers and scatters. Each is over places (outer, entry, inner), where an index array maps `entry` to a
// position along the middle axis of another array.
namespace ingot::kernel::algorithm {

struct site {
  i64 outer;
  i64 entry;
  i64 inner;
};

/// A three-dimensional view, with strides in bytes.
struct view3 {
  char* first;
  site strides;

  INGOT_FN char* at(const site& where) const {
    return first + where.outer * strides.outer + where.entry * strides.entry + where.inner * strides.inner;
  }
};

/// In the order of ingot::index_mode.
enum class outside : u8 { raise, wrap, clip };

template <class Index>
struct lookup {
  view3 indices;
  divisor entries;
  divisor inner;
  /// Of the indexed axis. It is not 0.
  i64 length;
  outside mode;

  /// Flat promises that `outer` and `inner` have length 1.
  template <bool Flat>
  INGOT_FN site locate(i64 i) const {
    if constexpr (Flat) return {0, i, 0};
    const i64 line = inner.quotient(i);
    const i64 outer = entries.quotient(line);
    return {outer, line - outer * entries.value, i - line * inner.value};
  }

  INGOT_FN Index index_at(const site& where) const { return load<Index>(indices.at(where)); }

  /// A position below `length`, or -1.
  INGOT_FN i64 resolve(i64 index) const {
    if (static_cast<u64>(index) < static_cast<u64>(length)) [[likely]]
      return index;
    if (mode == outside::clip) return index < 0 ? 0 : length - 1;
    if (mode == outside::wrap) index %= length;
    if (index < 0) index += length;
    return index >= 0 && index < length ? index : -1;
  }
};

/// On the GPU. An index takes a batch of places, a warp apart, and has all their loads in flight at once.
template <class Word, class Index, bool Flat>
struct gather {
  static constexpr const char* source = "algorithm/kernel/lookup.hpp";
  static constexpr int batch = 4;

  lookup<Index> map;
  view3 from;
  Word* to;
  i64 count;
  /// Set if an index is out of range; null if none can be.
  i32* failed;

  INGOT_FN void operator()(i64 i) const {
    constexpr int spacing = 32;
    const i64 first = static_cast<u64>(i) / spacing * (spacing * batch) + static_cast<u64>(i) % spacing;
    site places[batch];
    Index indices[batch];
    Word values[batch];
    INGOT_UNROLL
    for (int k = 0; k < batch; ++k) {
      places[k] = map.template locate<Flat>(lesser(first + k * spacing, count - 1));
      indices[k] = map.index_at(places[k]);
    }
    bool bad = false;
    INGOT_UNROLL
    for (int k = 0; k < batch; ++k) {
      const i64 position = map.resolve(indices[k]);
      bad |= position < 0;
      values[k] = load<Word>(from.at({places[k].outer, position < 0 ? 0 : position, places[k].inner}));
    }
    INGOT_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (first + k * spacing < count) store(to + first + k * spacing, values[k]);
    }
    if (bad && failed != nullptr) raise_flag(failed);
  }
};

template <class Index>
struct find_outside {
  static constexpr const char* source = "algorithm/kernel/lookup.hpp";

  lookup<Index> map;
  bool flat;

  INGOT_FN bool operator()(i64 i) const {
    return map.resolve(map.index_at(flat ? site{0, i, 0} : map.template locate<false>(i))) < 0;
  }
};

/// For each position that is named, the last entry that names it.
template <class Index>
struct winner_table {
  /// Row-major. Null lets every entry win.
  view3 entries;
  /// Two bits for each position: named, and named again. They fit in a cache where the entries would not,
  /// and a position that is named once then needs no entry. Null if all have one.
  u32* marks;

  INGOT_FN Index* entry(const site& target) const { return reinterpret_cast<Index*>(entries.at(target)); }
  INGOT_FN u64 number(const site& target) const { return entry(target) - entry({0, 0, 0}); }
  INGOT_FN u32* mark_word(const site& target) const { return marks + number(target) / 16; }
  INGOT_FN u32 named_bit(const site& target) const { return 1U << 2 * (number(target) % 16); }
  INGOT_FN bool has_entry(const site& target) const {
    return marks == nullptr || (*mark_word(target) & 2 * named_bit(target)) != 0;
  }
  INGOT_FN bool lets_write(i64 writer, const site& target) const {
    return entries.first == nullptr || !has_entry(target) || *entry(target) == writer;
  }
};

template <class Word, class Index, bool Flat>
struct scatter {
  static constexpr const char* source = "algorithm/kernel/lookup.hpp";

  lookup<Index> map;
  view3 from;
  view3 to;
  winner_table<Index> winners;

  INGOT_FN void operator()(i64 i) const {
    const site where = map.template locate<Flat>(i);
    const Word value = load<Word>(from.at(where));
    const site target{where.outer, map.resolve(map.index_at(where)), where.inner};
    if (target.entry < 0) return;
    if (winners.lets_write(where.entry, target)) store(to.at(target), value);
  }
};

/// Marks each named position, and gives an entry to those that need one. True if the index is out of range.
template <class Index>
struct open_claims {
  static constexpr const char* source = "algorithm/kernel/lookup.hpp";

  lookup<Index> map;
  winner_table<Index> winners;

  INGOT_FN bool operator()(i64 i) const {
    const site where = map.template locate<false>(i);
    const site target{where.outer, map.resolve(map.index_at(where)), where.inner};
    if (target.entry < 0) return true;
    if (winners.marks != nullptr) {
      const u32 named = winners.named_bit(target);
      if ((atomic_or(winners.mark_word(target), named) & 3 * named) != named) return false;
      atomic_or(winners.mark_word(target), 2 * named);
    }
    *winners.entry(target) = 0;
    return false;
  }
};

/// Raises each named position's winner to the entry that names it.
template <class Index>
struct claim {
  static constexpr const char* source = "algorithm/kernel/lookup.hpp";

  lookup<Index> map;
  winner_table<Index> winners;
  i64 count;

  INGOT_FN void operator()(i64 i) const {
    // From the end, so that most repeats lose at the load and make no atomic.
    const site where = map.template locate<false>(count - 1 - i);
    const site target{where.outer, map.resolve(map.index_at(where)), where.inner};
    if (target.entry < 0 || !winners.has_entry(target)) return;
    Index* winner = winners.entry(target);
    if (atomic_load(winner) < where.entry) atomic_max(winner, static_cast<Index>(where.entry));
  }
};

}  // namespace ingot::kernel::algorithm
