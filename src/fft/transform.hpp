#pragma once

#include <optional>
#include <string_view>

#include "ingot/fft.hpp"

namespace ingot::detail::fourier {

/// What only a transform along one axis can do on the way in and out.
struct line_extras {
  std::optional<array> window{};
  /// Whether to store the bins' squared magnitudes.
  bool powers = false;
};

/// Every n-D transform. With neither axes nor lengths it takes the last `usual_axes`, or all if that is 0.
array transform(std::string_view operation, fft::transform kind, const array& x, const fft::nd_options& how,
                int usual_axes = 0, const line_extras& extras = {});

/// The greatest of the powers that transform() would give, along the one axis of `how`.
array peak_power(std::string_view operation, fft::transform kind, const array& x, const fft::nd_options& how,
                 const std::optional<array>& window);

}  // namespace ingot::detail::fourier
