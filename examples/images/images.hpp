// Classifies JPEGs of any sizes with a small convolutional network.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <ingot/ingot.hpp>

namespace images {

namespace ig = ingot;

/// Four convolutions with random weights, and a linear layer that is fitted to examples.
class classifier {
 public:
  classifier(const ig::image::sources& examples, const ig::array& labels, int classes) {
    ig::random::generator rng(1);
    std::int64_t channels = 3;
    for (const std::int64_t filters : {32, 64, 128, 256}) {
      const double deviation = std::sqrt(2 / (9.0 * static_cast<double>(channels)));
      filters_.push_back(ig::nn::channels_last(rng.normal(0, deviation, {filters, channels, 3, 3}, type_)));
      channels = filters;
    }
    constexpr std::int64_t batch = 24;
    ig::array x = ig::empty({examples.size(), channels});
    for (std::int64_t first = 0; first < x.shape(0); first += batch) {
      const std::span part = std::span(examples).subspan(first, std::min(batch, x.shape(0) - first));
      x(ig::slice(first, first + batch)) = features(part);
    }
    // Ridge regression, to a score of 10 for the right class and 0 for the others.
    const ig::array wanted = 10.0 * (labels(ig::slice(), ig::newaxis) == ig::arange(classes));
    const ig::array gram = ig::matmul(ig::transpose(x), x);
    const ig::array ridge = 1e-4 * ig::mean(ig::diagonal(gram)) * ig::eye(channels);
    const ig::array solution = ig::linalg::solve(gram + ridge, ig::matmul(ig::transpose(x), wanted));
    last_layer_ = ig::eval(ig::transpose(solution).astype(ig::float32));
  }

  /// For each picture, the five likeliest classes and their probabilities.
  ig::top_k_result top_five(const ig::image::sources& files) const {
    return ig::top_k(ig::nn::softmax(ig::nn::linear(features(files), last_layer_)), 5);
  }

 private:
  ig::array features(const ig::image::sources& files) const {
    const std::vector<ig::array> pictures =
        ig::image::read_batch(files, {.format = ig::image::pixel_format::rgb});
    const ig::array pixels = ig::image::resize_batch(pictures, {224, 224});
    ig::array x = ig::permute_dims(((pixels - mean_) / deviation_).astype(type_), {0, 3, 1, 2});
    for (const ig::array& filters : filters_)
      x = ig::nn::conv2d(x, filters, {.stride = 2, .padding = 1, .activation = ig::nn::activation::relu});
    return ig::mean(x, {.axis = {2, 3}, .dtype = ig::float32});
  }

  ig::dtype type_ = ig::default_device().is_gpu() ? ig::float16 : ig::float32;
  ig::array mean_ = ig::asarray({124.F, 116.F, 104.F});
  ig::array deviation_ = ig::asarray({58.F, 57.F, 57.F});
  std::vector<ig::array> filters_;
  ig::array last_layer_;
};

/// A class is a colour and a pattern.
inline constexpr int classes = 12;

inline std::string name_of(int label) {
  const char* colours[] = {"red ", "green ", "blue "};
  const char* patterns[] = {"rows", "columns", "checks", "rings"};
  return std::string(colours[label % 3]) + patterns[label / 3];
}

/// Picture `number` as a JPEG. Its class is number % classes; its size, scale, tilt, tint and grain vary.
inline std::vector<std::uint8_t> draw(int number, int least_side) {
  ig::random::generator rng(number);
  const int label = number % classes;
  const int height = least_side + number * 61 % least_side;
  const int width = least_side + number * 97 % least_side;
  const ig::array y = ig::reshape(ig::arange(height, ig::float32), {-1, 1, 1}) / height;
  const ig::array x = ig::reshape(ig::arange(width, ig::float32), {-1, 1}) / width;
  const ig::array stripes = rng.uniform(31, 38, {}, ig::float32);
  const ig::array tilt = rng.uniform(0.1, 0.25, {}, ig::float32);
  const ig::array rows = ig::sinpi(stripes * (y + tilt * x));
  const ig::array columns = ig::sinpi(stripes * (x - tilt * y));
  const ig::array patterns[] = {rows, columns, rows * columns,
                                ig::sinpi(stripes * ig::hypot(x - 0.5 + tilt, y - 0.5))};
  const ig::array tint = ig::where(ig::arange(3) == label % 3, 200, rng.uniform(20, 80, {3}, ig::float32));
  const ig::array grain = rng.normal(0, 6, {height, width, 1}, ig::float32);
  return ig::image::encode(
      ig::clip(tint * (0.6 + 0.4 * patterns[label / 3]) + grain, 0, 255).astype(ig::uint8));
}

inline std::vector<std::vector<std::uint8_t>> draw_many(int first, int count, int least_side) {
  std::vector<std::vector<std::uint8_t>> files;
  for (int number = first; number < first + count; ++number) files.push_back(draw(number, least_side));
  return files;
}

/// Fitted to pictures 0 to 239.
inline classifier fitted_classifier(int least_side) {
  return {draw_many(0, 240, least_side), ig::arange(240) % classes, classes};
}

}  // namespace images
