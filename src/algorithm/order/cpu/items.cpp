#include "algorithm/order/cpu/items.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <array>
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

constexpr int longest_counted_row = 64;

/// Puts each item after as many as are less, with its place in the row to break a tie.
void sort_by_counting(u128* items, int length) {
  vectorised([items, length] {
    constexpr int width = lanes<u64>;
    const int padded = (length + width - 1) / width * width;
    alignas(64) u64 keys[longest_counted_row];
    alignas(64) u64 tags[longest_counted_row];
    for (int i = 0; i < padded; ++i) {
      keys[i] = i < length ? key_of<u64>(items[i]) : 0;
      tags[i] = i < length ? static_cast<u64>(items[i]) * longest_counted_row + i : 0;
    }
    for (int first = 0; first < length; first += width) {
      u64 places[width] = {};
      for (int other = 0; other < length; ++other) {
#pragma omp simd
        for (int i = 0; i < width; ++i) {
          places[i] += (keys[other] < keys[first + i]) |
                       ((keys[other] == keys[first + i]) & (tags[other] < tags[first + i]));
        }
      }
      for (int i = first; i < std::min(first + width, length); ++i)
        items[places[i - first]] = make_item<u128>(keys[i], static_cast<i64>(tags[i] / longest_counted_row));
    }
  });
}

template <class Item>
void quicksort(Item* items, i64 length) {
  if constexpr (sizeof(Item) == 16) {
    if (length <= longest_counted_row) return sort_by_counting(items, static_cast<int>(length));
  }
  if (length <= 8) return std::sort(items, items + length);
  thread_local const hwy::Sorter sorter;
  using highway_item = std::conditional_t<sizeof(Item) == 16, hwy::uint128_t, Item>;
  sorter(reinterpret_cast<highway_item*>(items), length, hwy::SortAscending());
}

}  // namespace

template <class Item>
void sort_items(Item* items, i64 rows, i64 length) {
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
