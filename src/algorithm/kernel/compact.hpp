#pragma once

#include "algorithm/kernel/integers.hpp"
#include "algorithm/kernel/memory.hpp"

// Compaction: a mask is packed into bits and counted by stretches, the counts are scanned, and each stretch
// then moves its own elements.
namespace ingot::kernel::algorithm {

inline constexpr int stretch_words = 8;
inline constexpr int stretch_length = 32 * stretch_words;

/// An index makes the word of 32 flags. The mask is aligned to 16 bytes.
struct pack_flags {
  static constexpr const char* source = "algorithm/kernel/compact.hpp";

  const bool* mask;
  i64 count;
  u32* bits;

  INGOT_FN void operator()(i64 i) const {
    u32 packed = 0;
    if (32 * i + 32 <= count) {
      const auto bytes = load<pack<u64, 4>>(mask + 32 * i);
      INGOT_UNROLL
      for (int k = 0; k < 4; ++k) {
        // The product gathers the low bit of each byte into the top byte.
        packed |= static_cast<u32>((bytes.at[k] & 0x0101010101010101UL) * 0x0102040810204080UL >> 56)
                  << (8 * k);
      }
    } else {
      for (int k = 0; 32 * i + k < count; ++k) packed |= u32{mask[32 * i + k]} << k;
    }
    bits[i] = packed;
  }
};

struct count_stretch {
  static constexpr const char* source = "algorithm/kernel/compact.hpp";

  const u32* bits;
  i64 stretches;
  i64* counts;

  INGOT_FN void operator()(i64 i) const {
    const auto words =
        i < stretches ? load<pack<u32, stretch_words>>(bits + i * stretch_words) : pack<u32, stretch_words>{};
    int total = 0;
    INGOT_UNROLL
    for (const u32 flags : words.at) total += count_ones(flags);
    counts[i] = total;
  }
};

/// The flags before each of a few stretches. Unlike a scan, it can share a launch with the counting.
struct count_before {
  static constexpr const char* source = "algorithm/kernel/compact.hpp";

  const i64* counts;
  i64* offsets;

  INGOT_FN void operator()(i64 i) const {
    i64 total = 0;
    for (int stretch = 0; stretch < i; ++stretch) total += counts[stretch];
    offsets[i] = total;
  }
};

/// An index takes a stretch on the CPU, and every 32nd element of one on the GPU.
template <class Word>
struct compact {
  static constexpr const char* source = "algorithm/kernel/compact.hpp";

  /// Null stands for each element's own position, if a word can hold it.
  const Word* from;
  Word* to;
  const u32* bits;
  /// How many flags are set before each stretch.
  const i64* offsets;
  /// How many are set in all, if the other elements are to follow them; else null.
  const i64* passed;
  i64 count;

  INGOT_FN Word element(i64 i) const {
    if constexpr (same<Word, u64>) {
      if (from == nullptr) return i;
    }
    return load<Word>(from + i);
  }

#ifdef __CUDACC__
  INGOT_FN void operator()(i64 i) const {
    const i64 stretch = i >> 5;
    const int lane = i & 31;
    const i64 first = stretch * stretch_length + lane;
    const auto words = load<pack<u32, stretch_words>>(bits + stretch * stretch_words);
    i64 next = offsets[stretch];
    const i64 rest = passed != nullptr ? *passed : 0;
    const int room = passed != nullptr ? lesser<i64>(count - first, stretch_length) : 0;
    Word values[stretch_words];
    INGOT_UNROLL
    for (int k = 0; k < stretch_words; ++k) {
      if ((words.at[k] >> lane & 1) != 0 || 32 * k < room) values[k] = element(first + 32 * k);
    }
    INGOT_UNROLL
    for (int k = 0; k < stretch_words; ++k) {
      const i64 rank = next + count_ones(words.at[k] & ((1U << lane) - 1));
      const bool passes = words.at[k] >> lane & 1;
      if (passes || 32 * k < room) store(to + (passes ? rank : rest + first + 32 * k - rank), values[k]);
      next += count_ones(words.at[k]);
    }
  }
#else
  INGOT_FN void operator()(i64 stretch) const {
    move(stretch, 0, to + offsets[stretch]);
    if (passed != nullptr) move(stretch, ~0U, to + *passed + stretch * stretch_length - offsets[stretch]);
  }

  /// Moves the elements whose flags differ from `skipped`.
  INGOT_FN void move(i64 stretch, u32 skipped, Word* next) const {
    const i64 end = lesser(count, (stretch + 1) * stretch_length);
    for (i64 first = stretch * stretch_length; first < end; first += 32) {
      u32 flags = (bits[first / 32] ^ skipped) & ~0U >> (32 - lesser<i64>(32, end - first));
      for (; flags != 0; flags &= flags - 1) store(next++, element(first + __builtin_ctz(flags)));
    }
  }
#endif
};

}  // namespace ingot::kernel::algorithm
