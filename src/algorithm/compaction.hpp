#pragma once

#include "ingot/array.hpp"

namespace ingot::detail::algorithm {

/// A boolean mask, counted so that it can say where each of its elements goes. Arrays are taken flattened.
class compaction {
 public:
  compaction(const char* operation, const array& mask);

  /// The flags, 32 to a uint32.
  const array& bits() const { return bits_; }
  /// How many flags are set, as an int64 of rank 0.
  array count() const { return offsets_(-1); }
  /// The elements of x whose flags are set. It waits for the device, as positions() does.
  array selected(const array& x) const { return move(&x, wait_for_count()); }
  array positions() const { return move(nullptr, wait_for_count()); }
  /// The selected elements, and then the others.
  array partitioned(const array& x) const { return move(&x, size_); }

 private:
  std::int64_t wait_for_count() const;
  array move(const array* x, std::int64_t outputs) const;

  const char* operation_;
  std::int64_t size_;
  array bits_;
  array offsets_;
};

}  // namespace ingot::detail::algorithm
