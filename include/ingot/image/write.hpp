#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ingot/array.hpp"
#include "ingot/image/format.hpp"
#include "ingot/image/read.hpp"

// Encoding JPEG and JPEG 2000.
namespace ingot::image {

/// How finely a JPEG keeps colour. `automatic` is that of YUV input, else 4:2:0.
enum class subsampling { automatic, s444, s422, s420, s440, s411, grey };

struct jpeg_options {
  /// From 1 to 100, on libjpeg's scale.
  int quality = 90;
  image::subsampling subsampling = subsampling::automatic;
  /// Huffman tables fitted to the image. Progressive files always have them.
  bool optimize = false;
  bool progressive = false;
  /// Minimum coded units from one restart marker to the next, to 65535; 0 for none.
  int restart_interval = 0;
};

struct extent {
  int width = 0;
  int height = 0;
};

struct jpeg2000_options {
  /// The raw size over the file's size; 0 for lossless.
  double ratio = 0;
  int layers = 1;
  /// Wavelet levels. If absent 5, or as many as a small image allows.
  std::optional<int> levels{};
  image::progression progression = progression::lrcp;
  extent code_block{64, 64};
  /// Absent for one precinct in each resolution.
  std::optional<extent> precinct{};
  /// The bits in use in each sample; 0 for all of its type's.
  int bit_depth = 0;
  /// If absent, by the file's extension; JP2 for encode().
  std::optional<image::container> container{};
};

struct write_options {
  /// If absent, by the file's extension; JPEG for encode().
  std::optional<image::codec> codec{};
  /// What the array holds. `automatic` is grey, RGB or RGBA for 1, 3 or 4 channels. JPEG drops alpha.
  pixel_format format = pixel_format::automatic;
  /// Whether the array is channels x height x width.
  bool planar = false;
  jpeg_options jpeg{};
  jpeg2000_options jpeg2000{};
  /// Any but `automatic` is an error for an image that it cannot take.
  image::engine engine = engine::automatic;
  /// If set, receives how the image was encoded.
  image::report* report = nullptr;
};

/// Encodes height x width x channels, or height x width for grey. Waits for the device.
INGOT_API std::vector<std::uint8_t> encode(const array& pixels, const write_options& options = {});
/// The same into a file, which holds either its old content or all of the new.
INGOT_API void write(const std::string& path, const array& pixels, const write_options& options = {});

/// The same two from one two-dimensional array for each channel, as read_planes() gives.
INGOT_API std::vector<std::uint8_t> encode_planes(const std::vector<array>& planes,
                                                  const write_options& options = {});
INGOT_API void write_planes(const std::string& path, const std::vector<array>& planes,
                            const write_options& options = {});

}  // namespace ingot::image
