#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ingot/export.hpp"

// What reading and writing pictures share.
namespace ingot::image {

enum class codec { jpeg, jpeg2000 };

/// What the channels of an array mean. YUV is the full-range YCbCr of JFIF.
enum class pixel_format {
  /// To read: RGB from any JPEG, and `native` from JPEG 2000. To write: by the number of channels.
  automatic,
  /// The file's own channels, depth and sign: grey, RGB or CMYK from a JPEG.
  native,
  grey,
  rgb,
  bgr,
  rgba,
  bgra,
  yuv444,
  /// These two have planes of two sizes, so they are for read_planes() and for writing planes.
  yuv422,
  yuv420
};

/// What the components in a file mean.
enum class color_space { unknown, grey, rgb, ycbcr, cmyk, ycck };

/// What does the work of a codec.
enum class engine {
  /// The fastest that takes each image.
  automatic,
  /// The GPU's fixed-function JPEG decoders.
  hardware,
  /// The GPU's multiprocessors.
  gpu,
  /// The CPU's threads, and a copy to or from the GPU if the array is there.
  cpu
};

/// How one image was decoded or encoded.
struct report {
  image::engine engine = engine::automatic;
  /// Why the CPU did the work for an array on a GPU; otherwise empty.
  std::string note{};
};

INGOT_API std::string_view to_string(codec value);
INGOT_API std::string_view to_string(pixel_format value);
INGOT_API std::string_view to_string(color_space value);
INGOT_API std::string_view to_string(engine value);

}  // namespace ingot::image
