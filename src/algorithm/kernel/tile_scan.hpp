#pragma once

#include "algorithm/kernel/integers.hpp"

// What the host must know of the single-pass scan in tile_scan.cuh.
namespace ingot::kernel::algorithm {

/// Where the running total starts again.
enum class restart : u8 { never, each_row, at_flags };

inline constexpr int scan_threads = 256;
inline constexpr int scan_thread_bytes = 128;
/// As many tiles as a multiprocessor's shared memory may hold, so that registers do not allow fewer.
inline constexpr int scan_resident_blocks = 6;
/// Totals are published for tiles, for groups of 32 tiles, for groups of 32 groups, and so on.
inline constexpr int scan_levels = 6;

/// The 32-bit words of a total and its flag, without padding.
INGOT_FN constexpr int scan_words(int bytes, restart when) { return bytes / 4 + (when != restart::never); }

struct tile_scan_arguments {
  const void* from;
  void* to;
  /// A bit for each element.
  const u32* flags;
  /// Zeros, to hold the published totals.
  u64* board;
  /// There may be one more output than inputs.
  i64 inputs;
  i64 outputs;
  divisor row;
  u64 initial[2];
  bool exclusive;
};

}  // namespace ingot::kernel::algorithm
