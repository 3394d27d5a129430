#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ingot/array.hpp"
#include "ingot/selection.hpp"

// Reading and writing by arrays of indices, which may have any integer type.
namespace ingot {

/// What to do with an index outside its axis.
enum class index_mode {
  raise,  ///< Negative ones count from the end; the rest throw index_error. It waits for the device.
  wrap,   ///< Take it modulo the length.
  clip,   ///< Take the nearest end.
};

struct take_options {
  /// By default, take() reads x flattened and take_along_axis() reads its last axis.
  std::optional<int> axis{};
  index_mode mode = index_mode::raise;
};

/// x with one axis replaced by the axes of `indices`.
INGOT_API array take(const array& x, const array& indices, const take_options& options = {});
/// Picks from each line of x by that line of `indices`. They have one rank, and the other axes broadcast.
INGOT_API array take_along_axis(const array& x, const array& indices, const take_options& options = {});

struct put_options {
  std::optional<int> axis{};
  index_mode mode = index_mode::raise;
  /// False is faster, but lets a repeated index keep any one of its values, or add its floats in any order.
  bool deterministic = true;
};

/// Writes `values` to the elements that take() would read. A repeated index keeps its last value.
INGOT_API void put(const array& target, const array& indices, operand values,
                   const put_options& options = {});
INGOT_API void put_along_axis(const array& target, const array& indices, operand values,
                              const put_options& options = {});
/// Adds `values` to those elements. A repeated index gets all of its values.
INGOT_API void scatter_add(const array& target, const array& indices, operand values,
                           const put_options& options = {});
INGOT_API void scatter_add_along_axis(const array& target, const array& indices, operand values,
                                      const put_options& options = {});

/// The int64 coordinates of the elements that are not zero, in row-major order: one vector for each axis.
INGOT_API std::vector<array> nonzero(const array& x);
/// Their positions in x flattened.
INGOT_API array flatnonzero(const array& x);

}  // namespace ingot
