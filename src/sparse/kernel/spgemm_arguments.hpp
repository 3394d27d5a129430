#pragma once

#include "fusion/kernel/base.hpp"

// What the host and the kernels of c = a b share. A first pass finds each row's size and route, and a second
// fills the rows.
namespace ingot::kernel::spgemm {

/// How a row of c is made.
enum route : u8 {
  /// One thread merges a few short rows of b.
  merged = 0,
  /// From 2 to 5: so many lanes, as a power of two, share a small hash table.
  by_4_lanes = 2,
  by_32_lanes = 5,
  /// A warp has a larger table.
  by_large_table = 6,
  /// A block finds the columns in a bitmap, and warps add up the values piece by piece.
  in_pieces = 7,
  /// The products are sorted in global memory.
  by_sorting = 8,
};

inline constexpr int merged_rows_of_b = 8;
inline constexpr int merged_products = 128;
/// The entries that each lane can take, in a small table, a piece and a large table.
inline constexpr int small_share = 4;
inline constexpr int piece_share = 8;
inline constexpr int large_share = 16;
inline constexpr int piece_length = 32 * piece_share;

inline constexpr int merge_threads = 64;
inline constexpr int count_threads = 128;
inline constexpr int table_threads = 64;
inline constexpr int bitmap_threads = 256;

/// Counters that the first pass adds to and the host reads.
enum tally : u8 { entries, routes_used, long_rows, pieces, sorted_rows, tally_length };

struct piece {
  i64 row;
  /// Its first position in c.
  i64 first;
};

struct sorted_row {
  i64 row;
  i64 terms;
  i64 products;
};

struct arguments {
  const void* a_offsets;
  const void* a_columns;
  const void* a_values;
  const void* b_offsets;
  const void* b_columns;
  const void* b_values;
  /// In the first pass, the rows' sizes.
  void* c_offsets;
  void* c_columns;
  void* c_values;
  u8* routes;
  i64* tallies;
  /// The rows that are too long for a table.
  void* long_list;
  piece* piece_list;
  sorted_row* sorted_list;
  /// Of rows or of pieces.
  i64 count;
  /// A warp takes this many neighbouring rows at a time.
  int tile_rows;
  /// As a power of two, the lanes that first try to count a row.
  int counting_lanes;
  /// A merging warp's room in shared memory: a multiple of 32, and enough for any one row.
  int staged_entries;
  /// Whether the merging kernel has counted its rows.
  bool after_merging;
  /// Whether c's columns are there already.
  bool values_only;
};

/// Stands for the element type where only the pattern is read.
struct no_value {};

/// The arguments with their types.
template <class Index, class T>
struct operands : arguments {
  INGOT_FN Index a_offset(i64 row) const { return input<Index>(a_offsets, row); }
  INGOT_FN Index a_column(Index at) const { return input<Index>(a_columns, at); }
  INGOT_FN T a_value(Index at) const { return input<T>(a_values, at); }
  INGOT_FN Index b_offset(Index row) const { return input<Index>(b_offsets, row); }
  INGOT_FN Index b_column(Index at) const { return input<Index>(b_columns, at); }
  INGOT_FN T b_value(Index at) const { return input<T>(b_values, at); }
  INGOT_FN Index& c_offset(i64 row) const { return static_cast<Index*>(c_offsets)[row]; }
  INGOT_FN Index& c_size(i64 row) const { return c_offset(row); }
  INGOT_FN Index& c_column(Index at) const { return static_cast<Index*>(c_columns)[at]; }
  INGOT_FN T& c_value(Index at) const { return aligned(static_cast<T*>(c_values))[at]; }
  INGOT_FN Index& long_row(i64 at) const { return static_cast<Index*>(long_list)[at]; }

 private:
  /// Lets a complex number move in one access.
  template <class U>
  static INGOT_FN U* aligned(U* first) {
    return static_cast<U*>(__builtin_assume_aligned(first, sizeof(U)));
  }

  template <class U>
  static INGOT_FN U input(const void* first, i64 at) {
    if constexpr (same<U, no_value>) {
      return {};
    } else {
      return aligned(static_cast<const U*>(first))[at];
    }
  }
};

/// Above every column.
template <class Index>
inline constexpr Index no_column = highest_integer<Index>;

/// The first of 2^bits slots to try. Fibonacci hashing spreads runs and strides evenly.
template <class Index>
INGOT_FN wrapping<Index> home_slot(Index column, int bits) {
  using word = wrapping<Index>;
  constexpr auto golden = static_cast<word>(0x9e3779b97f4a7c15UL >> (64 - bit_count<Index>));
  return static_cast<word>(column) * golden >> (bit_count<Index> - bits);
}

}  // namespace ingot::kernel::spgemm
