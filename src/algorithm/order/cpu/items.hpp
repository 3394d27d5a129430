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
    bool has_ties = false;
    Key keys[key_block];
    for_each_block(part, [&](interval block) {
      has_ties |= reader.encode(block, keys);
      vectorised([&keys, block, to = items + (block.first - part.first)] {
        for (i64 i = 0; i < block.size(); ++i) to[i] = make_item<Item>(keys[i], block.first + i);
      });
    });
    return has_ties;
  }
}

/// The reverse, but for the signs of zeros and the payloads of NaNs.
template <class Item, class Key>
void write_elements(const key_reader<Key>& reader, const Item* items, i64 count, void* elements, int width) {
  if constexpr (sizeof(Item) == sizeof(Key)) {
    reader.decode(items, count, elements);
  } else {
    Key keys[key_block];
    for_each_block({0, count}, [&](interval block) {
      for (i64 i = 0; i < block.size(); ++i) keys[i] = key_of<Key>(items[block.first + i]);
      reader.decode(keys, block.size(), element_at(elements, block.first, width));
    });
  }
}

/// Sorts each of `rows` runs of `length` items, on this thread.
template <class Item>
void sort_items(Item* items, i64 rows, i64 length);

/// Calls function(word) with a word of `width` bytes.
template <class Function>
void with_word(int width, Function function) {
  switch (width) {
    case 1: return function(u8{});
    case 2: return function(u16{});
    case 4: return function(u32{});
    case 8: return function(u64{});
    default: return function(kernel::pack<u64, 2>{});
  }
}

/// out[i] = elements[position of items[i]].
template <class Key, class Item>
void gather(const Item* items, i64 count, const void* elements, int width, void* out) {
  with_word(width, [=]<class Word>(Word /*tag*/) {
    for (i64 i = 0; i < count; ++i) {
      static_cast<Word*>(out)[i] = static_cast<const Word*>(elements)[position_of<Key>(items[i])];
    }
  });
}

}  // namespace ingot::detail::order
