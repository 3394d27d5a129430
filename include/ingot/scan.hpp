#pragma once

#include <cstdint>
#include <optional>

#include "ingot/array.hpp"
#include "ingot/reduction.hpp"

// Running totals, and reductions that start from a value. All repeat bit for bit, and none skips a NaN.
namespace ingot {

struct scan_options {
  /// It may be left out for a vector.
  std::optional<int> axis{};
  /// The type to accumulate in and return. By default x's; sums and products widen integers to 64 bits.
  std::optional<ingot::dtype> dtype{};
  /// Leave each element out of its own total, so that the first total is the initial value.
  bool exclusive = false;
  /// Give the initial value and then every inclusive total: one more than there are elements.
  bool include_initial = false;
  /// What the totals start from. By default, the value that changes nothing.
  std::optional<scalar> initial{};
};

INGOT_API array cumulative_sum(const array& x, const scan_options& options = {});
INGOT_API array cumulative_prod(const array& x, const scan_options& options = {});
INGOT_API array cumulative_min(const array& x, const scan_options& options = {});
INGOT_API array cumulative_max(const array& x, const scan_options& options = {});

/// How values are joined.
enum class combine { sum, prod, min, max };

/// sum, prod, min or max of `initial` and the elements along the axes, of which there may be none.
INGOT_API array reduce(const array& x, combine how, operand initial, const reduce_options& options = {});

struct reduce_by_key_result {
  array keys;
  array values;
};

/// One key and one total for each run of equal neighbours in `keys`. Both are vectors of one length.
INGOT_API reduce_by_key_result reduce_by_key(const array& keys, const array& values,
                                             combine how = combine::sum);

}  // namespace ingot
