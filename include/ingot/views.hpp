#pragma once

#include <cstdint>

#include "ingot/array.hpp"

// Each function here returns a view: it shares its argument's data, and a write goes through.
namespace ingot {

/// The same elements in row-major order under a new shape, of which one length may be -1.
/// As in NumPy, it is a copy where no strides can describe the result.
INGOT_API array reshape(array x, const dims& shape);
/// The axes in reverse order.
INGOT_API array transpose(const array& x);
/// The last two axes swapped.
INGOT_API array matrix_transpose(const array& x);
/// Axis i of the result is axis order[i] of x.
INGOT_API array permute_dims(const array& x, const dims& order);
INGOT_API array moveaxis(const array& x, int source, int destination);
INGOT_API array flip(const array& x, const axes& axis = {});
/// Repeats x to `shape`. A view that repeats elements cannot be written.
INGOT_API array broadcast_to(const array& x, const dims& shape);
/// Removes the given axes, or by default all, of length 1.
INGOT_API array squeeze(const array& x, const axes& axis = {});
/// Inserts an axis of length 1, which is at `axis` in the result.
INGOT_API array expand_dims(const array& x, int axis = 0);

struct diagonal_options {
  /// Above the main diagonal if positive.
  std::int64_t offset = 0;
  int axis1 = -2;
  int axis2 = -1;
};

/// Removes two axes and appends their diagonal as the last.
INGOT_API array diagonal(const array& x, const diagonal_options& options = {});

/// Every window of the given lengths along the given axes (by default all), as trailing axes.
INGOT_API array sliding_window_view(const array& x, const dims& window, const axes& axis = {});

/// Any strides, in elements, from `offset` elements past x's first. Throws index_error if the view
/// would leave the memory that x is a view of.
INGOT_API array as_strided(const array& x, const dims& shape, const dims& strides, std::int64_t offset = 0);

/// The shape that both shapes broadcast to.
INGOT_API dims broadcast_shapes(const dims& a, const dims& b);

}  // namespace ingot
