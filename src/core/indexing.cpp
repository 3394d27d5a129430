#include <algorithm>

#include "core/fail.hpp"
#include "core/node.hpp"
#include "ingot/array.hpp"

namespace ingot {

using namespace detail;

namespace {

struct selected_range {
  std::int64_t first;
  std::int64_t count;
};

/// Python's slice.indices: bounds past either end are clamped.
selected_range resolve(const slice& part, std::int64_t length) {
  if (part.step == 0) fail<value_error>("index", "a slice's step cannot be 0");
  const bool forward = part.step > 0;
  const std::int64_t lowest = forward ? 0 : -1;
  const std::int64_t highest = forward ? length : length - 1;
  const auto clamped = [&](slice::bound bound, std::int64_t open) {
    return bound ? std::clamp(*bound < 0 ? *bound + length : *bound, lowest, highest) : open;
  };
  const std::int64_t start = clamped(part.start, forward ? lowest : highest);
  const std::int64_t stop = clamped(part.stop, forward ? highest : lowest);
  if (forward ? stop <= start : stop >= start) return {0, 0};
  return {start, (stop - start - (forward ? 1 : -1)) / part.step + 1};
}

}  // namespace

indexed array::at(std::span<const subscript> subscripts) const {
  using kind = subscript::kind;
  const node& source = node_of(*this);
  const auto count = [&](kind what) {
    return std::count_if(subscripts.begin(), subscripts.end(),
                         [&](const subscript& s) { return s.what == what; });
  };
  const std::int64_t consumed = count(kind::position) + count(kind::range);
  if (consumed > ndim()) fail<index_error>("index", "{} subscripts for shape {}", consumed, source.shape);
  if (count(kind::rest) > 1) fail<index_error>("index", "only one ellipsis is allowed");

  dims lengths;
  dims steps;
  std::int64_t shift = 0;
  int axis = 0;
  const auto append = [&](std::int64_t length, std::int64_t stride) {
    lengths.push_back(length);
    steps.push_back(stride);
  };
  const auto keep_axes_until = [&](std::int64_t end) {
    for (; axis < end; ++axis) append(source.shape[axis], source.strides[axis]);
  };
  for (const subscript& entry : subscripts) {
    if (entry.what == kind::new_axis) {
      append(1, 0);
    } else if (entry.what == kind::rest) {
      keep_axes_until(axis + ndim() - consumed);
    } else if (entry.what == kind::range) {
      const auto [first, selected] = resolve(entry.range, source.shape[axis]);
      shift += first * source.strides[axis];
      append(selected, source.strides[axis++] * (selected > 1 ? entry.range.step : 1));
    } else {
      const std::int64_t length = source.shape[axis];
      if (entry.position < -length || entry.position >= length) {
        fail<index_error>("index", "{} is out of range for axis {} of shape {}", entry.position, axis,
                          source.shape);
      }
      shift += (entry.position < 0 ? entry.position + length : entry.position) * source.strides[axis++];
    }
  }
  keep_axes_until(ndim());
  return indexed(make_view(*this, lengths, std::move(steps), shift));
}

}  // namespace ingot
