#pragma once

#include "parallel/kernel/atomic.hpp"
#include "sparse/kernel/product_terms.hpp"

// Sliced ELL, and the kernels that build it. A slice is 32 rows, one for each lane, with long rows left
// empty. Its entries are dealt, in order, into slots that hold at most one from each lane:
//
//   column = the slot's base + lane + the entry's offset
//
// Each slice takes the narrowest offsets that need few extra slots: 32 bits, 16, or none at all where its
// entries lie along diagonals. If all entries come in runs of neighbouring columns, as blocks do, a slot
// holds a run from each lane under one offset.
namespace ingot::kernel::spmv {

inline constexpr int slice_rows = warp_size;
inline constexpr int longest_run = 5;

struct alignas(8) slot {
  i32 base;
  /// A bit for each lane that has an entry here.
  u32 lanes;
};

/// The size of a slice, or of all before it. It is summed as one u64.
struct alignas(8) slice_size {
  u32 slots;
  /// Of 16 bits for each lane.
  u32 offset_words;
};

struct slice {
  i64 first_slot;
  i64 first_word;
  int slots;
  /// The width of its offsets: 0, 1 or 2.
  int words;

  INGOT_FN slice(const slice_size* starts, i64 index) {
    const slice_size from = starts[index];
    const slice_size to = starts[index + 1];
    const u32 all_words = to.offset_words - from.offset_words;
    first_slot = from.slots;
    first_word = from.offset_words;
    slots = static_cast<int>(to.slots - from.slots);
    words = all_words == 0 ? 0 : all_words == to.slots - from.slots ? 1 : 2;
  }
};

template <class V>
struct sliced_matrix {
  const slice_size* starts;
  const slot* slots;
  const u16* offsets;
  /// By slot, place in the run, and lane. Zero where a lane has no entry.
  const V* values;
  /// CSR's offsets if there are long rows, else null.
  const i32* row_offsets;
  i64 rows;
  i64 cols;
  int run;

  INGOT_FN bool has_row(i64 row) const {
    return row < rows && (row_offsets == nullptr || row_offsets[row + 1] - row_offsets[row] <= short_row);
  }
};

// A slice is built by a warp, or by one thread of the CPU.
#ifdef __CUDACC__
inline constexpr int own_lanes = 1;
INGOT_FN int first_own_lane() { return own_lane(); }
INGOT_FN u32 lanes_of_slice(u32 own) { return __ballot_sync(whole_warp, own != 0); }
INGOT_FN i32 least_of_slice(i32 own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(whole_warp, own);
#else
  for (int step = 1; step < warp_size; step *= 2) own = lesser(own, from_lane(own, own_lane() ^ step));
  return own;
#endif
}
#else
inline constexpr int own_lanes = slice_rows;
INGOT_FN int first_own_lane() { return 0; }
INGOT_FN u32 lanes_of_slice(u32 own) { return own; }
INGOT_FN i32 least_of_slice(i32 own) { return own; }
#endif
inline constexpr int team_size = slice_rows / own_lanes;

struct survey {
  /// Bit n is set if some row does not come in runs of n: one of a sample, or any.
  u32 broken_in_sample;
  u32 broken_runs;
  u32 has_long_rows;
};

INGOT_FN int run_length(u32 broken_runs) {
  int length = longest_run;
  while ((broken_runs >> length & 1) != 0) --length;
  return length;
}

struct short_rows {
  const i32* offsets;
  const i32* columns;
  i64 rows;

  INGOT_FN i32 length(i64 row) const { return row < rows ? offsets[row + 1] - offsets[row] : 0; }
  INGOT_FN i32 begin(i64 row) const { return offsets[lesser(row, rows)]; }
  INGOT_FN i32 end(i64 row) const { return begin(row) + (length(row) > short_row ? 0 : length(row)); }
};

/// Deals one slice's entries into slots.
class dealer {
 public:
  INGOT_FN dealer(const short_rows& a, i64 index, int run, int words)
      : columns_(a.columns),
        run_(run),
        reach_(words == 0   ? 0
               : words == 1 ? 0xffffU
                            : ~0U) {
    for (int i = 0; i < own_lanes; ++i) {
      next_[i] = a.begin(index * slice_rows + first_own_lane() + i);
      end_[i] = a.end(index * slice_rows + first_own_lane() + i);
      look(i);
    }
  }

  /// The next slot, which has no lanes if there is none. Calls place(lane, offset) for each lane.
  template <class Place>
  INGOT_FN slot deal(Place place) {
    i32 base = none;
    for (const i32 key : key_) base = lesser(base, key);
    base = least_of_slice(base);
    u32 lanes = 0;
    for (int i = 0; i < own_lanes; ++i) {
      const u32 offset = static_cast<u32>(key_[i]) - static_cast<u32>(base);
      const bool joins = key_[i] != none && offset <= reach_;
      place(first_own_lane() + i, joins ? offset : 0);
      if (!joins) continue;
      lanes |= 1U << i;
      next_[i] += run_;
      look(i);
    }
    return {base, lanes_of_slice(lanes)};
  }

 private:
  static constexpr i32 none = highest_integer<i32>;

  INGOT_FN void look(int i) {
    key_[i] = next_[i] < end_[i] ? columns_[next_[i]] - first_own_lane() - i : none;
  }

  const i32* columns_;
  int run_;
  u32 reach_;
  i32 next_[own_lanes];
  i32 end_[own_lanes];
  i32 key_[own_lanes];
};

/// What a slot costs to read, with values of eight bytes.
INGOT_FN int slot_bytes(int run, int words) { return 8 + slice_rows * (8 * run + 2 * words); }

/// A sample of the rows mostly shows that there are no runs, and the pass over all then reads nothing.
struct find_runs {
  static constexpr const char* source = "sparse/kernel/product_slices.hpp";
  short_rows a;
  i64 row_step;
  /// Null for the sample.
  const u32* known;
  u32* found;

  INGOT_FN void operator()(i64 index) const {
    constexpr u32 all = (2U << longest_run) - 4;
    const u32 before = known == nullptr ? 0 : *known;
    if (before == all) return;
    u32 broken = before;
    const i32 begin = a.begin(index * row_step);
    const i32 end = a.end(index * row_step);
    for (i32 entry = begin + 1; entry <= end && broken != all; ++entry) {
      if (entry < end && a.columns[entry] == a.columns[entry - 1] + 1) continue;
      INGOT_UNROLL
      for (int run = 2; run <= longest_run; ++run) broken |= (entry - begin) % run != 0 ? 1U << run : 0;
    }
    if (broken != before && (broken & ~atomic_load(found)) != 0) atomic_or(found, broken);
  }
};

struct measure_slices {
  static constexpr const char* source = "sparse/kernel/product_slices.hpp";
  short_rows a;
  survey* found;
  slice_size* sizes;

  INGOT_FN void operator()(i64 builder) const {
    const i64 index = builder / team_size;
    const int run = run_length(found->broken_in_sample | found->broken_runs);
    i32 longest = 0;
    for (int i = 0; i < own_lanes; ++i) {
      const i64 row = index * slice_rows + first_own_lane() + i;
      if (a.length(row) <= short_row) {
        longest = greater(longest, a.length(row));
      } else if (atomic_load(&found->has_long_rows) == 0) {
        atomic_or(&found->has_long_rows, 1);
      }
    }
    const int fewest = -least_of_slice(-longest) / run;
    int slots = fewest;
    int words = 0;
    for (; words < 2; ++words) {
      const int affordable = fewest * slot_bytes(run, words + 1) / slot_bytes(run, words);
      dealer entries(a, index, run, words);
      int needed = 0;
      while (needed <= affordable && entries.deal([](int, u32) {}).lanes != 0) ++needed;
      if (needed > affordable) continue;
      slots = needed;
      break;
    }
    if (first_own_lane() == 0) sizes[index] = {static_cast<u32>(slots), static_cast<u32>(slots * words)};
  }
};

struct fill_slots {
  static constexpr const char* source = "sparse/kernel/product_slices.hpp";
  short_rows a;
  int run;
  const slice_size* starts;
  slot* slots;
  u16* offsets;

  INGOT_FN void operator()(i64 builder) const {
    const slice own(starts, builder / team_size);
    dealer entries(a, builder / team_size, run, own.words);
    for (i64 at = 0; at < own.slots; ++at) {
      u16* const words = offsets + (own.first_word + at * own.words) * slice_rows;
      const slot next = entries.deal([&](i64 lane, u32 offset) {
        if (own.words == 1) words[lane] = static_cast<u16>(offset);
        if (own.words == 2) store(words + 2 * lane, offset);
      });
      if (first_own_lane() == 0) slots[own.first_slot + at] = next;
    }
  }
};

/// Runs for each lane of each slice. Word is any type of the values' width.
template <class Word>
struct fill_values {
  static constexpr const char* source = "sparse/kernel/product_slices.hpp";
  short_rows a;
  int run;
  const slice_size* starts;
  const slot* slots;
  const Word* from;
  Word* to;

  INGOT_FN void operator()(i64 row) const {
    constexpr int batch = 8;
    const slice own(starts, row / slice_rows);
    const int lane = static_cast<int>(row % slice_rows);
    const Word* next = from + a.begin(row);
    Word* const first = to + own.first_slot * run * slice_rows + lane;
    const slot* current = slots + own.first_slot;
    const int count = own.slots * run;
    // All of a batch is read before any is written, since the compiler must assume that they overlap.
    for (int at = 0, in_run = 0; at < count; at += batch) {
      Word values[batch];
      INGOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        values[i] = at + i < count && (current->lanes >> lane & 1) != 0 ? load<Word>(next++) : Word{};
        if (++in_run < run) continue;
        in_run = 0;
        current += at + i < count ? 1 : 0;
      }
      INGOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (at + i < count) store(first + i64{at + i} * slice_rows, values[i]);
      }
    }
  }
};

}  // namespace ingot::kernel::spmv
