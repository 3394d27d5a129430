#pragma once

#include <vector>

#include "algorithm/order/cpu/items.hpp"

namespace ingot::detail::order {

/// The sorted items of `count` elements from all over a row.
template <class Item, class Key>
std::vector<Item> sorted_sample(const key_reader<Key>& reader, i64 length, i64 count) {
  std::vector<i64> positions(count);
  for (i64 i = 0; i < count; ++i) positions[i] = sample_position(i, length / count);
  std::vector<Key> keys(count);
  reader.encode_at(positions.data(), count, keys.data());
  std::vector<Item> sample(count);
  for (i64 i = 0; i < count; ++i) sample[i] = make_item<Item>(keys[i], positions[i]);
  sort_items(sample.data(), 1, count);
  return sample;
}

}  // namespace ingot::detail::order
