#pragma once

#ifndef __CUDACC__
#include "algorithm/order/kernel/key_map.hpp"
#endif

// The calls that a device serves, which are also the arguments of the GPU's kernels.
namespace ingot::kernel::order {

/// Contiguous rows, each to be ordered by itself. There is at least one element.
struct row_set {
  const void* data;
  i64 count;
  i64 length;
  key_rule rule;
  /// Bytes in an element.
  i32 width;
};

struct sort_call {
  row_set rows;
  /// May be null if there is a payload.
  void* sorted;
  /// What moves with each element. Null stands for its position in the row, as an i64.
  const void* payload;
  /// Null if nothing moves with the elements.
  void* sorted_payload;
  i32 payload_width;
  /// How many of the elements' highest bytes are known to be the same in all.
  i32 equal_bytes = 0;
};

/// Finds the elements that sorting would put at two places of each row, or NaN if the row holds one.
struct select_call {
  row_set rows;
  i64 rank;
  /// rank or rank + 1.
  i64 next_rank;
  /// Two elements for each row.
  void* found;
};

/// Finds the elements that sorting would put first in each row, in order, and their positions.
struct head_call {
  row_set rows;
  i64 count;
  void* values;
  i64* positions;
};

/// A fixed but irregular choice of one element from each run of `spacing`, which periodic data cannot fool.
INGOT_FN i64 sample_position(i64 number, i64 spacing) {
  u64 hash = static_cast<u64>(number + 1) * 0x9e3779b97f4a7c15UL;
  hash = (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9UL;
  return number * spacing + static_cast<i64>((hash >> 40) * static_cast<u64>(spacing) >> 24);
}

/// Two places in a sorted sample.
struct sample_range {
  i64 first;
  i64 last;
};

inline constexpr int radix_bits = 8;
inline constexpr int radix_digits = 1 << radix_bits;

struct radix_count_arguments {
  row_set rows;
  /// For each row, pass and digit. Zero at the start.
  void* counts;
  /// Blocks for each row.
  i64 parts;
};

struct radix_pass_arguments {
  sort_call call;
  const void* counts;
  /// For each tile and digit, and then one counter that numbers the tiles. Zero at the start.
  void* progress;
  u32 tiles_per_row;
  i32 pass;
  /// Whether 32-bit positions are written as i64.
  bool widen;
};

/// A select_call, or with positions a head_call that ends at `rank`.
struct selection {
  row_set rows;
  u32 rank;
  u32 next_rank;
  void* found;
  i64* found_positions;
};

inline constexpr int search_bits = 11;
inline constexpr int search_bins = 1 << search_bits;

enum class search_step : u8 { sample, filter, narrow, collect };
enum class search_stage : u8 { keys, split, positions, done };

/// How far the search of one row has come. Zero at the start.
struct search {
  /// The keys or positions that are still in question, and the rank wanted among them.
  u64 low;
  u64 high;
  u32 rank;
  search_stage stage;
  bool has_candidates;
  /// The last key of the head, or the key that parts two ranks.
  u64 key;

  // Blocks add to these together.
  unsigned long long nearest[2];
  u32 below;
  u32 inside;
  u32 has_nan;
  u32 collected;
  u32 arrivals;
};

struct search_arguments : selection {
  /// Blocks for each row.
  u32 parts;
  /// Candidates that each row has room for.
  u32 capacity;
  void* sample;
  i64 sample_size;
  sample_range bracket;
  void* candidates;
  u32* candidate_positions;
  search* states;
  /// For each row, if blocks share one. Zero between kernels.
  u32* histograms;
};

}  // namespace ingot::kernel::order
