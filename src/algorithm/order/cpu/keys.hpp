#pragma once

#include <cstddef>

#include "algorithm/order/cpu/threads.hpp"

// Between elements and their keys. Only this file's loops depend on the element type.
namespace ingot::detail::order {

/// Elements that are turned into keys at a time, to stay in the first-level cache.
inline constexpr int key_block = 2048;

template <class Body>
void for_each_block(interval part, Body body) {
  for (i64 first = part.first; first < part.end; first += key_block) {
    body(interval{first, std::min(first + key_block, part.end)});
  }
}

inline void* element_at(void* first, i64 index, int width) {
  return static_cast<std::byte*>(first) + index * width;
}
inline const void* element_at(const void* first, i64 index, int width) {
  return static_cast<const std::byte*>(first) + index * width;
}

/// What it takes to put back the zeros and NaNs, whose keys do not say which they were.
struct tie_counts {
  i64 before_zeros = 0;
  i64 zeros = 0;
  i64 nans = 0;
};

/// A key must have room for an element, and as much again for a position.
inline bool needs_long_keys(const row_set& rows) { return rows.width == 8 || rows.length > UINT32_MAX; }

/// The elements from the start of a row on, read as keys of type u32 or u64.
template <class Key>
class key_reader {
 public:
  key_reader(const row_set& rows, i64 row)
      : first_(element_at(rows.data, row * rows.length, rows.width)), rule_(rows.rule), width_(rows.width) {}

  const void* data() const { return first_; }

  /// Returns whether decode() would fail to give some element back.
  bool encode(interval part, Key* keys) const;
  void encode_at(const i64* positions, i64 count, Key* keys) const;
  /// `keys` and `elements` may be the same memory.
  void decode(const Key* keys, i64 count, void* elements) const;

  tie_counts count_ties(interval part) const;
  /// Copies the zeros and the NaNs of `part`, in order, to these places in `sorted`.
  void copy_ties(interval part, void* sorted, i64 first_zero, i64 first_nan) const;

 private:
  template <class Function>
  auto with_map(Function function) const;

  const void* first_;
  key_rule rule_;
  int width_;
};

}  // namespace ingot::detail::order
