#include "fusion/layout.hpp"

namespace ingot::detail {

std::optional<layout> compose(const dims& shape, const layout& outer, const dims& middle_shape,
                              const layout& inner) {
  // A row-major index is a number in mixed radix. Join the digits that `inner` treats as one, least first.
  dims radices;
  dims weights;
  for (int axis = middle_shape.size() - 1; axis >= 0; --axis) {
    if (middle_shape[axis] == 1) continue;
    if (!radices.empty() && inner.strides[axis] == weights.back() * radices.back()) {
      radices.back() *= middle_shape[axis];
    } else {
      radices.push_back(middle_shape[axis]);
      weights.push_back(inner.strides[axis]);
    }
  }

  layout result{inner.offset, dims::filled(shape.size(), 0)};
  std::int64_t place_value = 1;
  for (int digit = 0; digit < radices.size(); ++digit) {
    const auto digit_of = [&](std::int64_t index) { return index / place_value % radices[digit]; };
    std::int64_t lowest = digit_of(outer.offset);
    std::int64_t highest = lowest;
    result.offset += lowest * weights[digit];
    for (int axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) continue;
      const std::int64_t step = digit_of(outer.strides[axis]);
      (step < 0 ? lowest : highest) += step * (shape[axis] - 1);
      result.strides[axis] += step * weights[digit];
    }
    // The map is affine as long as no digit carries.
    if (lowest < 0 || highest >= radices[digit]) return std::nullopt;
    place_value *= radices[digit];
  }
  return result;
}

}  // namespace ingot::detail
