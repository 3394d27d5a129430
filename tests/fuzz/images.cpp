#include "fuzz/target.hpp"

namespace ingot_test::fuzz {
namespace {

namespace image = ig::image;

std::string encoded(const image::write_options& options, std::int64_t channels = 3) {
  const ig::array ramp = ig::reshape(ig::arange(channels * 18 * 24) * 7 % 256, {18, 24, channels});
  const std::vector<std::uint8_t> bytes = image::encode(ramp.astype(ig::uint8), options);
  return {bytes.begin(), bytes.end()};
}

std::vector<std::string> jpeg_seeds() {
  using namespace std::string_literals;
  const std::string quarter_turn = "\xff\xe1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08"s +
                                   "\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0"s + "\0\0\0\0"s;
  return {encoded({}).insert(2, quarter_turn), encoded({.jpeg = {.progressive = true}}),
          encoded({.jpeg = {.subsampling = image::subsampling::s411, .restart_interval = 1}}),
          encoded({.jpeg = {.optimize = true}}, 1)};
}

std::vector<std::string> jpeg2000_seeds() {
  constexpr auto codec = image::codec::jpeg2000;
  return {encoded({.codec = codec}), encoded({.codec = codec, .jpeg2000 = {.ratio = 4, .layers = 2}}, 4),
          encoded({.codec = codec, .jpeg2000 = {.container = image::container::codestream}}, 1)};
}

bool read_picture(std::string_view text) {
  const std::vector<std::uint8_t> bytes(text.begin(), text.end());
  const auto planes = unless_refused({ig::error_code::file, ig::error_code::size, ig::error_code::value},
                                     [&] { return image::read_planes(bytes, {.max_pixels = 1 << 14}); });
  if (!planes) return false;
  const image::header header = image::info(bytes);
  require(header.orientation >= 1 && header.orientation <= 8, "an orientation is from 1 to 8");
  const ig::dims sides =
      header.orientation > 4 ? ig::dims{header.width, header.height} : ig::dims{header.height, header.width};
  for (const ig::array& plane : *planes) {
    require(plane.shape(0) <= sides[0] && plane.shape(1) <= sides[1], "a plane lies inside the picture");
    ig::eval(ig::sum(plane));
  }
  return true;
}

}  // namespace

std::vector<target> image_targets() {
  return {{"jpeg", jpeg_seeds, read_picture}, {"jpeg2000", jpeg2000_seeds, read_picture}};
}

}  // namespace ingot_test::fuzz
