#pragma once

#include <ingot/ingot.hpp>

namespace example {

namespace ig = ingot;

/// A matrix as RGB pixels, from dark blue at `low` through green to yellow at `high`.
inline ig::array colours(const ig::array& values, double low, double high) {
  const ig::array stops = ig::asarray({{20.F, 10.F, 60.F},
                                       {50.F, 80.F, 150.F},
                                       {30.F, 150.F, 150.F},
                                       {110.F, 205.F, 90.F},
                                       {255.F, 235.F, 60.F}});
  const ig::array place = ig::clip((values - low) * (4 / (high - low)), 0, 4)(ig::ellipsis, ig::newaxis);
  const ig::array weights = ig::maximum(1 - ig::abs(place - ig::arange(5, ig::float32)), 0);
  return ig::matmul(weights, stops).astype(ig::uint8);
}

/// Writes pixels as a JPEG that keeps sharp edges.
inline void write_picture(const std::string& path, const ig::array& pixels) {
  ig::image::write(path, pixels, {.jpeg = {.subsampling = ig::image::subsampling::s444}});
}

}  // namespace example
