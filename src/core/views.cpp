#include "ingot/views.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/node.hpp"
#include "core/shape.hpp"

// reshape, which may have to copy, is in src/fusion.
namespace ingot {

using namespace detail;

array permute_dims(const array& x, const dims& order) {
  if (order.size() != x.ndim()) {
    fail<shape_error>("permute_dims", "order {} does not name each axis of shape {}", order, x.shape());
  }
  dims shape;
  dims strides;
  for (const std::int64_t axis : normalize_axes("permute_dims", order, x.ndim())) {
    shape.push_back(x.shape()[axis]);
    strides.push_back(x.strides()[axis]);
  }
  return make_view(x, shape, strides, 0);
}

array transpose(const array& x) {
  dims order = normalize_axes("transpose", {}, x.ndim());
  std::reverse(order.begin(), order.end());
  return permute_dims(x, order);
}

array matrix_transpose(const array& x) {
  if (x.ndim() < 2) fail<shape_error>("matrix_transpose", "shape {} has fewer than two axes", x.shape());
  return moveaxis(x, -1, -2);
}

array moveaxis(const array& x, int source, int destination) {
  dims order = normalize_axes("moveaxis", {}, x.ndim());
  const int moved = normalize_axis("moveaxis", source, x.ndim());
  order.erase(moved);
  order.insert(normalize_axis("moveaxis", destination, x.ndim()), moved);
  return permute_dims(x, order);
}

array flip(const array& x, const axes& axis) {
  dims strides = x.strides();
  std::int64_t shift = 0;
  for (const std::int64_t flipped : normalize_axes("flip", axis, x.ndim())) {
    if (x.shape()[flipped] < 2) continue;
    shift += (x.shape()[flipped] - 1) * strides[flipped];
    strides[flipped] = -strides[flipped];
  }
  return make_view(x, x.shape(), strides, shift);
}

array broadcast_to(const array& x, const dims& shape) {
  checked_size("broadcast_to", shape, x.dtype());
  if (!broadcasts_to(x.shape(), shape)) {
    fail<shape_error>("broadcast_to", "shape {} does not broadcast to {}", x.shape(), shape);
  }
  return make_view(x, shape, broadcast_strides(x.shape(), x.strides(), shape.size()), 0);
}

dims broadcast_shapes(const dims& a, const dims& b) { return broadcast("broadcast_shapes", a, b); }

array squeeze(const array& x, const axes& axis) {
  const axis_set chosen = to_set(normalize_axes("squeeze", axis, x.ndim()));
  dims shape;
  dims strides;
  for (int i = 0; i < x.ndim(); ++i) {
    if (chosen[i] && x.shape()[i] == 1) continue;
    if (chosen[i] && !axis.all()) {
      fail<shape_error>("squeeze", "axis {} of shape {} is not of length 1", i, x.shape());
    }
    shape.push_back(x.shape()[i]);
    strides.push_back(x.strides()[i]);
  }
  return make_view(x, shape, strides, 0);
}

array expand_dims(const array& x, int axis) {
  const int position = normalize_axis("expand_dims", axis, x.ndim() + 1);
  dims shape = x.shape();
  dims strides = x.strides();
  shape.insert(position, 1);
  strides.insert(position, 0);
  return make_view(x, shape, strides, 0);
}

array diagonal(const array& x, const diagonal_options& options) {
  if (x.ndim() < 2) fail<shape_error>("diagonal", "shape {} has fewer than two axes", x.shape());
  const dims pair = normalize_axes("diagonal", {options.axis1, options.axis2}, x.ndim());
  const std::int64_t rows = x.shape()[pair[0]];
  const std::int64_t columns = x.shape()[pair[1]];
  const std::int64_t offset = std::clamp(options.offset, -rows, columns);
  const std::int64_t first_row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t first_column = std::max<std::int64_t>(offset, 0);

  dims shape = x.shape();
  dims strides = x.strides();
  for (const std::int64_t axis : {std::max(pair[0], pair[1]), std::min(pair[0], pair[1])}) {
    shape.erase(static_cast<int>(axis));
    strides.erase(static_cast<int>(axis));
  }
  shape.push_back(std::min(rows - first_row, columns - first_column));
  strides.push_back(x.strides()[pair[0]] + x.strides()[pair[1]]);
  return make_view(x, shape, strides, first_row * x.strides()[pair[0]] + first_column * x.strides()[pair[1]]);
}

array sliding_window_view(const array& x, const dims& window, const axes& axis) {
  constexpr const char* operation = "sliding_window_view";
  const dims along = normalize_axes(operation, axis, x.ndim());
  if (along.size() != window.size()) {
    fail<shape_error>(operation, "window {} needs one length for each of axes {}", window, along);
  }
  dims shape = x.shape();
  dims strides = x.strides();
  for (int i = 0; i < along.size(); ++i) {
    if (window[i] < 0 || window[i] > x.shape()[along[i]]) {
      fail<shape_error>(operation, "window {} does not fit in shape {}", window, x.shape());
    }
    shape[along[i]] -= window[i] - 1;
    shape.push_back(window[i]);
    strides.push_back(x.strides()[along[i]]);
  }
  return make_view(x, shape, strides, 0);
}

array as_strided(const array& x, const dims& shape, const dims& strides, std::int64_t offset) {
  if (strides.size() != shape.size()) {
    fail<shape_error>("as_strided", "strides {} do not match shape {}", strides, shape);
  }
  if (checked_size("as_strided", shape, x.dtype()) == 0)
    return make_view(x, shape, row_major_strides(shape), 0);

  const node& owner = *node_of(x).owner;
  const auto held = owner.size > 0 ? reach(owner.shape, owner.strides) : std::nullopt;
  const std::int64_t length = held ? held->highest - held->lowest + 1 : 0;
  const std::int64_t start = node_of(x).offset;
  const auto range = reach(shape, strides);
  if (!range || offset < -start - range->lowest || offset >= length - start - range->highest) {
    fail<index_error>("as_strided", "shape {} with strides {} at offset {} leaves the array's {} elements",
                      shape, strides, offset, length);
  }
  return make_view(x, shape, broadcast_strides(shape, strides, shape.size()), offset);
}

}  // namespace ingot
