#include <algorithm>
#include <vector>

#include "core/fail.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/views.hpp"
#include "manipulation/parts.hpp"

namespace ingot {
namespace {

using detail::along;
using detail::fail;

std::vector<pad_width> width_for_each_axis(const dims& shape, const std::vector<pad_width>& widths) {
  const auto rank = static_cast<std::size_t>(shape.size());
  if (widths.size() != 1 && widths.size() != rank) {
    fail<shape_error>("pad", "{} pairs of widths do not match shape {}", widths.size(), shape);
  }
  for (const auto [before, after] : widths) {
    if (before < 0 || after < 0)
      fail<value_error>("pad", "widths ({}, {}) must not be negative", before, after);
  }
  return widths.size() == rank ? widths : std::vector<pad_width>(rank, widths.front());
}

dims padded_shape(const dims& shape, const std::vector<pad_width>& widths, pad_mode mode) {
  dims padded = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const auto [before, after] = widths[axis];
    padded[axis] = detail::add_lengths("pad", shape[axis], detail::add_lengths("pad", before, after));
    if (shape[axis] == 0 && padded[axis] > 0 && mode != pad_mode::constant) {
      fail<shape_error>("pad", "axis {} of shape {} is empty, so only the constant mode can extend it", axis,
                        shape);
    }
  }
  return padded;
}

/// Fills the rest of `line` along `axis`, where its first `length` items are data.
void extend(const array& line, int axis, std::int64_t length, const pad_options& options) {
  const std::int64_t total = line.shape(axis);
  const auto items = [&](std::int64_t start, std::int64_t count) {
    return along(line, axis, slice(start, start + count));
  };
  if (total == length) return;
  if (options.mode == pad_mode::constant) {
    items(length, total - length).assign(full({}, options.value, line.dtype(), line.device()));
    return;
  }
  if (options.mode == pad_mode::edge || length == 1) {
    items(length, total - length).assign(items(length - 1, 1));
    return;
  }

  std::int64_t filled = length;
  std::int64_t period = length;
  if (options.mode != pad_mode::wrap) {
    const std::int64_t mirrored = options.mode == pad_mode::reflect ? length - 1 : length;
    const std::int64_t count = std::min(mirrored, total - length);
    items(length, count).assign(flip(items(mirrored - count, count), axis));
    filled += count;
    period = 2 * mirrored;
  }
  // From here the line repeats, so each copy of all its whole periods doubles it.
  while (filled < total) {
    const std::int64_t whole_periods = filled - filled % period;
    const std::int64_t count = std::min(whole_periods, total - filled);
    items(filled, count).assign(items(filled - whole_periods, count));
    filled += count;
  }
}

}  // namespace

array pad(const array& x, const std::vector<pad_width>& widths, const pad_options& options) {
  const std::vector<pad_width> margins = width_for_each_axis(x.shape(), widths);
  // Refuses a value that the type cannot take before any work is issued.
  if (options.mode == pad_mode::constant) detail::encode("pad", options.value, x.dtype());
  array result =
      detail::new_result("pad", padded_shape(x.shape(), margins, options.mode), x.dtype(), x.device());

  std::vector<subscript> window;
  window.reserve(margins.size());
  for (int axis = 0; axis < x.ndim(); ++axis) {
    window.emplace_back(slice(margins[axis].before, margins[axis].before + x.shape(axis)));
  }
  // Writing a small result twice costs less than a launch for each margin.
  const bool fills_all =
      options.mode == pad_mode::constant && result.size() <= (x.device().is_gpu() ? 1 << 20 : 1 << 12);
  if (fills_all) result.assign(full({}, options.value, x.dtype(), x.device()));
  result.at(window).assign(x);
  if (fills_all) return result;

  // Innermost axis first, so that the corners come with whole rows and each element is written once.
  for (int axis = x.ndim() - 1; axis >= 0; --axis) {
    const slice data = window.back().range;
    window.pop_back();
    const array band = result.at(window);
    extend(along(band, axis, slice(data.start, none)), axis, x.shape(axis), options);
    extend(flip(along(band, axis, slice(data.stop)), axis), axis, x.shape(axis), options);
  }
  return result;
}

array pad(const array& x, std::initializer_list<pad_width> widths, const pad_options& options) {
  return pad(x, std::vector<pad_width>(widths), options);
}

array pad(const array& x, std::int64_t width, const pad_options& options) {
  return pad(x, {pad_width{width, width}}, options);
}

}  // namespace ingot
