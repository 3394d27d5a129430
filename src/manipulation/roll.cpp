#include <algorithm>
#include <span>
#include <vector>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/creation.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/views.hpp"
#include "manipulation/parts.hpp"

namespace ingot {
namespace {

using detail::along;

/// Each rolled axis doubles the blocks to copy. Past this many, a second pass is cheaper.
constexpr std::size_t axes_per_pass = 4;

struct rotation {
  int axis;
  /// Above 0 and below the axis's length.
  std::int64_t places;
};

/// The net effect of the shifts, of which several may fall on one axis.
std::vector<rotation> net_rotations(const dims& shape, const dims& shift, const dims& axis_list) {
  dims places = dims::filled(shape.size(), 0);
  for (int i = 0; i < axis_list.size(); ++i) {
    const int axis = detail::normalize_axis("roll", axis_list[i], shape.size());
    const __int128 length = shape[axis];
    if (length == 0) continue;
    const std::int64_t amount = shift[shift.size() == 1 ? 0 : i];
    places[axis] = static_cast<std::int64_t>((places[axis] + amount % length + length) % length);
  }
  std::vector<rotation> rotations;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (places[axis] != 0) rotations.push_back({axis, places[axis]});
  }
  return rotations;
}

void copy_rotated(array target, const array& source, std::span<const rotation> rotations) {
  if (rotations.empty()) {
    target.assign(source);
    return;
  }
  const auto [axis, places] = rotations.front();
  const auto rest = rotations.subspan(1);
  copy_rotated(along(target, axis, slice(places, none)), along(source, axis, slice(-places)), rest);
  copy_rotated(along(target, axis, slice(places)), along(source, axis, slice(-places, none)), rest);
}

array rotated(array x, std::span<const rotation> rotations) {
  do {
    const std::size_t count = std::min(rotations.size(), axes_per_pass);
    array next = empty_like(x);
    copy_rotated(next, x, rotations.first(count));
    x = std::move(next);
    rotations = rotations.subspan(count);
  } while (!rotations.empty());
  return x;
}

}  // namespace

array roll(const array& x, const dims& shift, const axes& axis) {
  if (axis.all()) {
    if (shift.size() != 1) detail::fail<value_error>("roll", "shifts {} need an axis for each", shift);
    const array flat = reshape(x, {x.size()});
    return reshape(rotated(flat, net_rotations(flat.shape(), shift, 0)), x.shape());
  }
  if (shift.size() != 1 && shift.size() != axis.list().size()) {
    detail::fail<value_error>("roll", "shifts {} do not match axes {}", shift, axis.list());
  }
  return rotated(x, net_rotations(x.shape(), shift, axis.list()));
}

}  // namespace ingot
