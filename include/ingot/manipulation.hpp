#pragma once

#include <cstdint>
#include <vector>

#include "ingot/array.hpp"

// Each function here returns a new array.
namespace ingot {

/// Joins arrays along an existing axis, in their common type.
INGOT_API array concat(const std::vector<array>& parts, int axis = 0);
/// Joins arrays of one shape along a new axis.
INGOT_API array stack(const std::vector<array>& parts, int axis = 0);
/// Repeats the whole of x along each axis.
INGOT_API array tile(const array& x, const dims& repetitions);
/// Shifts elements cyclically, by one shift for each axis or one for all. With no axis, rolls the
/// flattened array.
INGOT_API array roll(const array& x, const dims& shift, const axes& axis = {});

enum class pad_mode { constant, edge, reflect, symmetric, wrap };

struct pad_width {
  std::int64_t before = 0;
  std::int64_t after = 0;
};

struct pad_options {
  pad_mode mode = pad_mode::constant;
  /// The fill of the constant mode.
  scalar value = 0;
};

/// Extends x by one pair of widths for each axis, or one pair for all, as numpy.pad does.
INGOT_API array pad(const array& x, const std::vector<pad_width>& widths, const pad_options& options = {});
INGOT_API array pad(const array& x, std::initializer_list<pad_width> widths, const pad_options& options = {});
/// Extends both ends of every axis by `width`.
INGOT_API array pad(const array& x, std::int64_t width, const pad_options& options = {});

/// Zeros above diagonal k of the last two axes.
INGOT_API array tril(array x, std::int64_t k = 0);
/// Zeros below diagonal k of the last two axes.
INGOT_API array triu(array x, std::int64_t k = 0);

struct diff_options {
  /// How many times to take the difference.
  int n = 1;
  int axis = -1;
};

/// x[i + 1] - x[i] along an axis; for booleans, whether they differ.
INGOT_API array diff(const array& x, const diff_options& options = {});

}  // namespace ingot
