#pragma once

#include <type_traits>

#include "algorithm/order/cpu/keys.hpp"

// What the CPU sorts: a key alone, or a key above its position, which makes any sort stable.
namespace ingot::detail::order {

using u128 = unsigned __int128;

template <class Key>
using tagged = std::conditional_t<sizeof(Key) == 4, u64, u128>;

template <class Item, class Key>
Item make_item(Key key, i64 position) {
  if constexpr (sizeof(Item) == sizeof(Key)) {
    return key;
  } else {
    return Item{key} << (8 * sizeof(Key)) | static_cast<Key>(position);
  }
}

template <class Key, class Item>
Key key_of(Item item) {
  return static_cast<Key>(item >> (8 * (sizeof(Item) - sizeof(Key))));
}

template <class Key, class Item>
i64 position_of(Item item) {
  return static_cast<i64>(static_cast<Key>(item));
}

/// Writes the items of `part`. Returns what encode() does.
template <class Item, class Key>
bool read_items(const key_reader<Key>& reader, interval part, Item* items) {
  if constexpr (sizeof(Item) == sizeof(Key)) {
    return reader.encode(part, items);
  } else {
    Key keys[key_block];
    for (i64 first = part.first; first < part.end; first += key_block) {
      const i64 count = std::min<i64>(key_block, part.end - first);
      reader.encode({first, first + count}, keys);
      vectorised([&keys, count, to = items + (first - part.first), first] {
        for (i64 i = 0; i < count; ++i) to[i] = make_item<Item>(keys[i], first + i);
      });
    }
    return false;
  }
}

/// Sorts each of `rows` runs of `length` items, on this thread.
template <class Item>
void sort_items(Item* items, i64 rows, i64 length);

/// out[i] = elements[position of items[i]].
template <class Key, class Item>
void gather(const Item* items, i64 count, const void* elements, int width, void* out) {
  const auto as = [&]<class Word>(Word /*tag*/) {
    for (i64 i = 0; i < count; ++i) {
      static_cast<Word*>(out)[i] = static_cast<const Word*>(elements)[position_of<Key>(items[i])];
    }
  };
  switch (width) {
    case 1: return as(u8{});
    case 2: return as(u16{});
    case 4: return as(u32{});
    case 8: return as(u64{});
    default: return as(kernel::pack<u64, 2>{});
  }
}

}  // namespace ingot::detail::order
