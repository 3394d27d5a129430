#include "algorithm/order/cpu/keys.hpp"

namespace ingot::detail::order {

/// Calls function(map, elements).
template <class Key>
template <class Function>
auto key_reader<Key>::with_map(Function function) const {
  const auto as = [&]<class Word>(Word /*tag*/) {
    const auto* words = static_cast<const Word*>(first_);
    if constexpr (sizeof(Word) > 1) {
      if (rule_.infinity != 0) return function(key_map<Word, true>(rule_), words);
    }
    return function(key_map<Word, false>(rule_), words);
  };
  if (width_ == 1) return as(u8{});
  if (width_ == 2) return as(u16{});
  return width_ == 4 ? as(u32{}) : as(Key{});
}

template <class Key>
bool key_reader<Key>::encode(interval part, Key* keys) const {
  return with_map([&]<class Map, class Word>(Map map, const Word* words) {
    return vectorised([map, keys, from = words + part.first, count = part.size()] {
      Word lost = 0;
      for (i64 i = 0; i < count; ++i) {
        const Word key = map.key(from[i]);
        lost |= static_cast<Word>(Map::loses_bits(from[i], key));
        keys[i] = key;
      }
      return lost != 0;
    });
  });
}

template <class Key>
void key_reader<Key>::encode_at(const i64* positions, i64 count, Key* keys) const {
  with_map([&](auto map, const auto* words) {
    for (i64 i = 0; i < count; ++i) keys[i] = map.key(words[positions[i]]);
  });
}

template <class Key>
void key_reader<Key>::decode(const Key* keys, i64 count, void* elements) const {
  with_map([&]<class Word>(auto map, const Word* /*words*/) {
    vectorised([map, keys, count, to = static_cast<Word*>(elements)] {
#pragma omp simd
      for (i64 i = 0; i < count; ++i) to[i] = map.bits(static_cast<Word>(keys[i]));
    });
  });
}

template <class Key>
tie_counts key_reader<Key>::count_ties(interval part) const {
  return with_map([&]<class Map>(Map map, const auto* words) {
    if constexpr (Map::floating) {
      return vectorised([=] {
        tie_counts counts;
        for (i64 i = part.first; i < part.end; ++i) {
          const auto key = map.key(words[i]);
          counts.before_zeros += key < Map::zero_key;
          counts.zeros += Map::is_zero(key);
          counts.nans += Map::is_nan(key);
        }
        return counts;
      });
    } else {
      return tie_counts{};
    }
  });
}

template <class Key>
void key_reader<Key>::copy_ties(interval part, void* sorted, i64 first_zero, i64 first_nan) const {
  with_map([&]<class Map, class Word>(Map map, const Word* words) {
    Word* zeros = static_cast<Word*>(sorted) + first_zero;
    Word* nans = static_cast<Word*>(sorted) + first_nan;
    for (i64 i = part.first; i < part.end; ++i) {
      const Word key = map.key(words[i]);
      if (Map::is_zero(key)) *zeros++ = words[i];
      if (Map::is_nan(key)) *nans++ = words[i];
    }
  });
}

template class key_reader<u32>;
template class key_reader<u64>;

}  // namespace ingot::detail::order
