#include <cmath>

#include "bench/harness/workload.hpp"

// Resizing images.
namespace bench {
namespace {

namespace im = ig::image;

ig::array noise(const ig::dims& shape, ig::dtype type) {
  ig::array pixels = (uniform(shape) * 256).astype(type);
  ig::eval(pixels);
  return pixels;
}

/// The normalised weight of each old sample in new sample `at`.
std::vector<double> weights(std::int64_t from, std::int64_t to, std::int64_t at, im::interpolation method) {
  const double scale = static_cast<double>(from) / static_cast<double>(to);
  std::vector<double> all(from);
  double total = 0;
  for (std::int64_t i = 0; i < from; ++i) {
    const double x = std::abs(static_cast<double>(i) + 0.5 - (static_cast<double>(at) + 0.5) * scale) /
                     std::max(scale, 1.0);
    const double cubic = x < 1   ? (1 - x) * (1 + x - 1.5 * x * x)
                         : x < 2 ? 0.5 * (1 - x) * (2 - x) * (2 - x)
                                 : 0;
    total += all[i] = method == im::interpolation::bicubic ? cubic : std::max(0.0, 1 - x);
  }
  for (double& weight : all) weight /= total;
  return all;
}

/// `plane_at` gives the old channel for an index of the result, whose height is at `axis`.
checker filtered(const std::function<ig::array(const ig::dims&)>& plane_at, int axis, const ig::dims& size,
                 im::interpolation method) {
  return [=](const ig::array& result) {
    const auto expected = [&](const ig::dims& index) {
      const ig::array plane = plane_at(index);
      const auto values = plane.to_vector<double>();
      const auto down = weights(plane.shape(0), size[0], index[axis], method);
      const auto across = weights(plane.shape(1), size[1], index[axis + 1], method);
      double sum = 0;
      for (std::size_t y = 0; y < down.size(); ++y) {
        for (std::size_t x = 0; x < across.size(); ++x)
          sum += down[y] * across[x] * values[y * across.size() + x];
      }
      return sum;
    };
    for (const std::int64_t part : {1, 2}) {
      ig::dims index = result.shape();
      for (std::int64_t& place : index) place = (place - 1) / part;
      const bool rounds = result.dtype() == ig::uint8;
      const double wanted = rounds ? std::clamp(expected(index), 0.0, 255.0) : expected(index);
      expect_near(at(result, index) - wanted, 0, rounds ? 0.501 : 1e-3);
    }
  };
}

figure resized(const ig::dims& shape, ig::dtype type, const ig::dims& size,
               const im::resize_options& options = {}) {
  const ig::array pixels = noise(shape, type);
  const auto plane_at = [=](const ig::dims& i) -> ig::array {
    return options.planar ? pixels(i[0], i[1]) : pixels(i[0], ig::ellipsis, i[3]);
  };
  return measure({.reads = {pixels},
                  .call = [=] { return im::resize(pixels, size, options); },
                  .check = filtered(plane_at, options.planar ? 2 : 1, size, options.method)});
}

figure mixed() {
  std::vector<ig::array> images;
  images.reserve(256);
  for (std::int64_t i = 0; i < 256; ++i)
    images.push_back(noise({300 + i * 37 % 400, 300 + i * 53 % 500, 3}, ig::uint8));
  const auto plane_at = [&](const ig::dims& i) -> ig::array { return images[i[0]](ig::ellipsis, i[3]); };
  return measure({.reads = images,
                  .call =
                      [&] {
                        return im::resize_batch(images, {224, 224});
                      },
                  .check = filtered(plane_at, 1, {224, 224}, im::interpolation::bilinear)});
}

constexpr im::resize_options cubic{.method = im::interpolation::bicubic};

const cases resizing{
    {"shapes.resize.batch",
     [] {
       return resized({256, 512, 512, 3}, ig::uint8, {224, 224});
     }},
    {"shapes.resize.mixed", mixed},
    {"shapes.resize.photo",
     [] {
       return resized({1, 3000, 4001, 3}, ig::uint8, {600, 800}, cubic);
     }},
    {"shapes.resize.thumbnail",
     [] {
       return resized({1, 3000, 4000, 3}, ig::uint8, {24, 32});
     }},
    {"shapes.resize.enlarge",
     [] {
       return resized({4, 1080, 1920, 3}, ig::uint8, {2160, 3840}, cubic);
     }},
    {"shapes.resize.planes",
     [] {
       return resized({64, 3, 512, 512}, ig::float32, {224, 224}, {.planar = true});
     }},
    {"shapes.resize.maps",
     [] {
       return resized({16, 128, 56, 56}, ig::float32, {112, 112}, {.planar = true});
     }},
};

}  // namespace
}  // namespace bench
