#pragma once

#include <cstdint>
#include <optional>

#include "ingot/array.hpp"

// Counts by bin, as int64. With weights, which broadcast to x, their sums in the type that sum() would give.
namespace ingot {

struct bincount_options {
  std::optional<array> weights{};
  /// The least length of the result.
  std::int64_t minlength = 0;
  /// False is faster, but adds floating-point weights in any order.
  bool deterministic = true;
};

/// How often each of 0, 1, ... max(x) occurs among integers that are not negative.
INGOT_API array bincount(const array& x, const bincount_options& options = {});

struct histogram_range {
  double low;
  double high;
};

struct histogram_options {
  /// What equal bins span. By default, from the least element to the greatest.
  std::optional<histogram_range> range{};
  std::optional<array> weights{};
  /// Give a float64 density, whose integral over the bins is 1.
  bool density = false;
  bool deterministic = true;
};

struct histogram_result {
  array counts;
  /// One more than there are bins. A bin holds its left edge, and the last its right edge too.
  array edges;
};

/// Counts x's elements in equal bins. NaN, and what is out of range, is left out.
INGOT_API histogram_result histogram(const array& x, std::int64_t bins = 10,
                                     const histogram_options& options = {});
/// The same between the given edges, which must not decrease.
INGOT_API histogram_result histogram(const array& x, const array& edges,
                                     const histogram_options& options = {});

}  // namespace ingot
