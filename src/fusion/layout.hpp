#pragma once

#include <cstdint>
#include <optional>

#include "ingot/dims.hpp"

namespace ingot::detail {

/// An affine map from positions to element offsets.
struct layout {
  std::int64_t offset = 0;
  dims strides;
};

/// `outer` maps the positions of `shape` to row-major indices of `middle_shape`, and `inner` maps the
/// positions of `middle_shape` to offsets. Gives the two as one map, if that is affine.
std::optional<layout> compose(const dims& shape, const layout& outer, const dims& middle_shape,
                              const layout& inner);

}  // namespace ingot::detail
