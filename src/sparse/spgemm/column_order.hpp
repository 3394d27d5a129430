#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

// Puts the distinct columns of one row of a product in order, on the CPU.
namespace ingot::detail::sparse::spgemm {

/// A list of keys must be readable for so many past its end.
inline constexpr std::int64_t rank_block = 16;

/// Up to this length, ranking is quicker than any other way.
template <class Index>
inline constexpr std::int64_t most_ranked = sizeof(Index) == 4 ? 48 : 16;

/// Calls visit(key, how many keys are smaller), for distinct keys whose top bit is clear. Counting takes no
/// branch, and is done in vectors.
template <class Key, class Visit>
void for_each_ranked(const Key* keys, std::int64_t size, Visit visit) {
  using lane = std::make_signed_t<Key>;
  using lanes [[gnu::vector_size(16)]] = lane;
  constexpr int width = 16 / sizeof(lane);
  constexpr int vectors = rank_block / width;
  for (std::int64_t first = 0; first < size; first += rank_block) {
    lanes own[vectors];
    lanes smaller[vectors] = {};
    std::memcpy(own, keys + first, sizeof own);
    for (std::int64_t j = 0; j < size; ++j) {
      for (int v = 0; v < vectors; ++v) smaller[v] -= own[v] > static_cast<lane>(keys[j]);
    }
    lane ranks[rank_block];
    for (int v = 0; v < vectors; ++v) {
      const lanes counted = smaller[v];
      std::memcpy(ranks + v * width, &counted, sizeof counted);
    }
    for (std::int64_t i = 0; i < std::min(rank_block, size - first); ++i) visit(keys[first + i], ranks[i]);
  }
}

/// Sorts distinct columns into `sorted`. `marks` is scratch, and holds zeros between calls.
template <class Index>
[[gnu::noinline]] void sort_columns(const Index* columns, std::int64_t size, Index* sorted,
                                    std::vector<std::uint64_t>& marks) {
  if (size > 32) {
    const std::span met(columns, size);
    const auto [lowest, highest] = std::ranges::minmax(met);
    const std::int64_t words = (highest - lowest) / 64 + 1;
    if (words <= std::min(size / 8, 32L) * size) {
      if (words > std::ssize(marks)) marks.resize(words);
      for (const Index column : met) marks[(column - lowest) >> 6] |= 1UL << ((column - lowest) & 63);
      for (std::int64_t word = 0; word < words; ++word) {
        for (auto bits = std::exchange(marks[word], 0); bits != 0; bits &= bits - 1)
          *sorted++ = static_cast<Index>(lowest + 64 * word + std::countr_zero(bits));
      }
      return;
    }
  }
  if (size > (sizeof(Index) == 4 ? 160 : 32)) return std::sort(sorted, std::copy_n(columns, size, sorted));
  for_each_ranked(columns, size, [&](Index column, std::int64_t rank) { sorted[rank] = column; });
}

}  // namespace ingot::detail::sparse::spgemm
