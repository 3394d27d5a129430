#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ingot/array.hpp"

// Resampling pictures.
namespace ingot::image {

enum class interpolation {
  /// The pixel under each new pixel's centre. It takes every element type.
  nearest,
  bilinear,
  /// Keys's cubic with a = -0.5, as in Pillow.
  bicubic
};

struct resize_options {
  interpolation method = interpolation::bilinear;
  /// Whether to widen the filter when shrinking, so that every pixel counts. `nearest` ignores it.
  bool antialias = true;
  /// Whether the last two axes are height and width, in place of height, width and channels.
  bool planar = false;
  /// A floating-point type for the result, which is then neither rounded nor clipped to the input's.
  std::optional<ingot::dtype> dtype{};
};

/// Resamples height x width, or ... x height x width x channels, to `size`: {height, width}.
INGOT_API array resize(const array& pixels, const dims& size, const resize_options& options = {});

/// The same for images that differ only in height and width, stacked along a new first axis.
INGOT_API array resize_batch(const std::vector<array>& images, const dims& size,
                             const resize_options& options = {});

}  // namespace ingot::image
