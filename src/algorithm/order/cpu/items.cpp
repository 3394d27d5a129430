#include "algorithm/order/cpu/items.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <array>
#include <bit>
#include <vector>

namespace ingot::detail::order {
namespace {

constexpr int longest_network_row = 512;

using comparator = std::array<u16, 2>;

/// Batcher's odd-even merge sort, which serves any length.
const std::vector<comparator>& network_for(int length) {
  thread_local std::vector<comparator> network;
  thread_local int known_length = 0;
  if (length == known_length) return network;
  known_length = 0;
  network.clear();
  for (int run = 1; run < length; run *= 2) {
    for (int step = run; step > 0; step /= 2) {
      for (int start = step % run; start + step < length; start += 2 * step) {
        for (int low = start; low < std::min(start + step, length - step); ++low) {
          if ((low ^ (low + step)) < 2 * run) {
            network.push_back({static_cast<u16>(low), static_cast<u16>(low + step)});
          }
        }
      }
    }
  }
  known_length = length;
  return network;
}

template <class Item>
constexpr int lanes = 64 / sizeof(Item);

/// Sorts one row in each lane of a vector.
template <class Item>
void sort_across_lanes(Item* items, int length) {
  vectorised([items, length, &network = network_for(length)] {
    alignas(64) Item columns[longest_network_row][lanes<Item>];
    for (int column = 0; column < length; ++column) {
      for (int row = 0; row < lanes<Item>; ++row) columns[column][row] = items[row * length + column];
    }
    for (const comparator pair : network) {
      Item* low = columns[pair[0]];
      Item* high = columns[pair[1]];
#pragma omp simd
      for (int row = 0; row < lanes<Item>; ++row) {
        const Item a = low[row];
        const Item b = high[row];
        low[row] = a < b ? a : b;
        high[row] = a < b ? b : a;
      }
    }
    for (int column = 0; column < length; ++column) {
      for (int row = 0; row < lanes<Item>; ++row) items[row * length + column] = columns[column][row];
    }
  });
}

template <class Item>
void quicksort(Item* items, i64 length) {
  if (length <= 8) return std::sort(items, items + length);
  thread_local const hwy::Sorter sorter;
  using highway_item = std::conditional_t<sizeof(Item) == 16, hwy::uint128_t, Item>;
  sorter(reinterpret_cast<highway_item*>(items), length, hwy::SortAscending());
}

/// Sorts words that hold the leading bits of a key above its place in the row, which is several times as
/// quick, and then whole items only where those bits tie.
void sort_by_leading_bits(u128* items, i64 rows, i64 length) {
  const int place_bits = std::bit_width<u64>(length - 1);
  std::vector<u64> words(rows * length);
  for (i64 first = 0; first < rows * length; first += length) {
    vectorised([row = items + first, to = words.data() + first, length, place_bits] {
      u64 least = UINT64_MAX;
      u64 greatest = 0;
      for (i64 i = 0; i < length; ++i) {
        to[i] = key_of<u64>(row[i]);
        least = std::min(least, to[i]);
        greatest = std::max(greatest, to[i]);
      }
      const int dropped = std::max<int>(std::bit_width(greatest - least) + place_bits - 64, 0);
      for (i64 i = 0; i < length; ++i) to[i] = (to[i] - least) >> dropped << place_bits | i;
    });
  }
  sort_items(words.data(), rows, length);
  std::vector<u128> given;
  for (i64 first = 0; first < rows * length; first += length) {
    u128* const row = items + first;
    const u64* const order = words.data() + first;
    given.assign(row, row + length);
    for (i64 i = 0; i < length; ++i) row[i] = given[order[i] & ((u64{1} << place_bits) - 1)];
    for (i64 start = 0, end = 1; start < length; start = end++) {
      while (end < length && (order[start] ^ order[end]) >> place_bits == 0) ++end;
      if (end - start > 1 && !std::is_sorted(row + start, row + end)) quicksort(row + start, end - start);
    }
  }
}

}  // namespace

template <class Item>
void sort_items(Item* items, i64 rows, i64 length) {
  if constexpr (sizeof(Item) == 16) {
    // Past this the copy of a row would outgrow the cache.
    if (length > 1 && length <= 1 << 16) return sort_by_leading_bits(items, rows, length);
  }
  i64 row = 0;
  if constexpr (sizeof(Item) <= 8) {
    for (; length <= longest_network_row && row + lanes<Item> <= rows; row += lanes<Item>) {
      sort_across_lanes(items + row * length, static_cast<int>(length));
    }
    // The quicksort takes about a third of a microsecond for even the shortest row.
    if (const i64 rest = rows - row;
        rest > 1 && length > 8 && length <= std::min<i64>(32 * rest, longest_network_row)) {
      Item padded[lanes<Item> * longest_network_row];
      std::fill(std::copy_n(items + row * length, rest * length, padded), padded + lanes<Item> * length, 0);
      sort_across_lanes(padded, static_cast<int>(length));
      std::copy_n(padded, rest * length, items + row * length);
      return;
    }
  }
  for (; row < rows; ++row) quicksort(items + row * length, length);
}

template void sort_items(u32*, i64, i64);
template void sort_items(u64*, i64, i64);
template void sort_items(u128*, i64, i64);

}  // namespace ingot::detail::order
