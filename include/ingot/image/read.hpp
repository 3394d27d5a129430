#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ingot/array.hpp"
#include "ingot/error.hpp"
#include "ingot/image/format.hpp"

// Decoding JPEG and JPEG 2000.
namespace ingot::image {

/// An encoded image: the path of a file, or bytes that the caller keeps until the call returns.
class source {
 public:
  source(std::string path) : path_(std::move(path)) {}
  source(const char* path) : path_(path) {}
  template <class Path>
  requires requires(const Path& path) { std::string(path.native()); }
  source(const Path& path) : path_(path.native()) {}
  source(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}
  source(std::span<std::uint8_t> bytes) : bytes_(bytes) {}
  source(const std::vector<std::uint8_t>& bytes) : bytes_(bytes) {}

  /// Absent for bytes.
  const std::optional<std::string>& path() const { return path_; }
  std::span<const std::uint8_t> bytes() const { return bytes_; }

 private:
  std::optional<std::string> path_;
  std::span<const std::uint8_t> bytes_;
};

/// A braced list or any container of paths or of byte buffers.
class sources : public std::vector<source> {
 public:
  sources(std::initializer_list<source> items) : vector(items) {}
  template <class Container>
  requires std::convertible_to<typename Container::value_type, source> sources(const Container& items)
      : vector(items.begin(), items.end()) {}
};

struct component {
  int bit_depth = 8;
  bool is_signed = false;
  /// The pixels from one sample to the next: 2 and 2 for the chroma of 4:2:0.
  int step_x = 1;
  int step_y = 1;

  friend bool operator==(const component&, const component&) = default;
};

struct jpeg_header {
  /// Neither of these nor `lossless`, with 8 bits, is the common sequential kind.
  bool progressive = false;
  bool arithmetic = false;
  bool lossless = false;
  /// Minimum coded units from one restart marker to the next; 0 for none.
  int restart_interval = 0;
};

enum class progression { lrcp, rlcp, rpcl, pcrl, cprl };

/// What holds a JPEG 2000 codestream.
enum class container { codestream, jp2, jpx, jpt };

struct jpeg2000_header {
  image::container container = container::codestream;
  /// Whether the wavelet is the reversible 5/3, not the 9/7.
  bool reversible = false;
  /// Whether the blocks are coded as HTJ2K.
  bool high_throughput = false;
  bool has_palette = false;
  /// Wavelet levels: `scale_down` may be up to 2 to this power.
  int levels = 0;
  int layers = 0;
  image::progression progression = progression::lrcp;
  std::int64_t tiles = 0;
};

struct header {
  image::codec codec = codec::jpeg;
  /// As stored. Orientations 5 to 8 exchange the two in what read() returns.
  std::int64_t width = 0;
  std::int64_t height = 0;
  image::color_space color_space = color_space::unknown;
  std::vector<component> components{};
  /// The EXIF orientation, from 1 (upright) to 8.
  int orientation = 1;
  /// Only the one for `codec` is filled.
  jpeg_header jpeg{};
  jpeg2000_header jpeg2000{};
};

struct region {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;

  friend bool operator==(const region&, const region&) = default;
};

struct read_options {
  /// Formats other than `native` are uint8.
  pixel_format format = pixel_format::automatic;
  /// Channels x height x width, in place of height x width x channels.
  bool planar = false;
  /// A part of the picture that the call would otherwise return: the upright, scaled one.
  std::optional<region> crop{};
  /// A power of two that divides both sides, rounding up: to 8 for JPEG, to 2^levels for JPEG 2000.
  int scale_down = 1;
  /// Whether to apply the EXIF orientation.
  bool upright = true;
  /// JPEG 2000: how many quality layers to decode; 0 for all.
  int layers = 0;
  /// The default device if absent.
  std::optional<ingot::device> device{};
  /// Any but `automatic` is an error for an image that it cannot take.
  image::engine engine = engine::automatic;
  /// A header that claims more pixels is refused before anything is allocated.
  std::int64_t max_pixels = std::int64_t{1} << 28;
  /// If set, receives each image's error in place of a throw. An image that failed is a handle to nothing.
  std::vector<std::optional<error>>* status = nullptr;
  /// If set, receives how each image was decoded.
  std::vector<image::report>* report = nullptr;
};

/// What the header says. Nothing is decoded.
INGOT_API header info(const source& from);

/// Decodes a JPEG or JPEG 2000 image, known by its content, to height x width x channels.
INGOT_API array read(const source& from, const read_options& options = {});
/// The same for many at once, of any sizes and codecs. Much faster than a loop.
INGOT_API std::vector<array> read_batch(const sources& from, const read_options& options = {});

/// One two-dimensional array for each channel, so they may differ in size: for `yuv422`, `yuv420`, and the
/// subsampled components of JPEG 2000.
INGOT_API std::vector<array> read_planes(const source& from, const read_options& options = {});
INGOT_API std::vector<std::vector<array>> read_planes_batch(const sources& from,
                                                            const read_options& options = {});

}  // namespace ingot::image
