#pragma once

#include "ingot/array.hpp"

namespace ingot::detail::algorithm {

/// Marks the elements of a vector that differ from the one before, and the first.
array run_heads(const array& x);
/// Marks those that differ from both neighbours.
array runs_of_one(const array& x);

/// The runs of equal neighbours in a vector.
struct runs {
  runs(const char* operation, const array& x);

  /// The element of `along` at each run's start.
  array firsts(const array& along) const;
  array lengths() const;

  array heads;
  /// The same, as compaction::bits().
  array head_bits;
  /// Where each run starts, and then the vector's length.
  array bounds;
};

}  // namespace ingot::detail::algorithm
