// A pulse-Doppler radar whose antennas stand in a line, half a wavelength apart.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include <ingot/ingot.hpp>

namespace radar {

namespace ig = ingot;

inline constexpr double turn = 2 * std::numbers::pi;

struct echo {
  /// The delay, in samples.
  double range;
  /// The Doppler shift, in cycles from one pulse to the next: from -0.5 to 0.5.
  double doppler;
  /// The sine of the angle from straight ahead.
  double direction;
  /// A ratio of powers: to the noise in one sample for a target, and to the background for a detection.
  double strength;
};

/// The transmitted pulse at these times, in samples: a sweep over 80% of the band.
inline constexpr int pulse_length = 128;
inline ig::array chirp(const ig::array& time) {
  return ig::polar(time >= 0 && time < pulse_length, turn * 0.4 * time * (time / pulse_length - 1));
}

/// Antennas x pulses x samples of what is received: noise, still ground that fades with range, and targets.
inline ig::array simulate(const ig::dims& shape, const std::vector<echo>& targets) {
  ig::random::generator rng(1);
  const auto noise = [&](const ig::dims& size) {
    return ig::make_complex(rng.normal(size, ig::float32), rng.normal(size, ig::float32)) /
           std::numbers::sqrt2;
  };
  const ig::array antenna = ig::reshape(ig::arange(shape[0], ig::float32), {-1, 1, 1});
  const ig::array pulse = ig::reshape(ig::arange(shape[1], ig::float32), {-1, 1});
  const ig::array time = ig::arange(shape[2], ig::float32);
  ig::array received = noise(shape) + noise({shape[0], 1, shape[2]}) * ig::exp(1 - 2 * time / shape[2]);
  for (const echo& target : targets) {
    const ig::array phase = turn * (target.doppler * pulse + target.direction / 2 * antenna);
    received += ig::polar(std::sqrt(target.strength), phase) * chirp(time - target.range);
  }
  return received;
}

class receiver {
 public:
  explicit receiver(const ig::dims& shape)
      : beams_(2 * shape[0]),
        steering_(ig::fft::fft(ig::eye(shape[0], ig::complex64), {.n = beams_, .axis = 0})),
        doppler_window_(ig::eval(ig::signal::hann(shape[1], {.periodic = true, .dtype = ig::float32}))),
        training_cells_(ig::eval((ig::abs(ig::arange(-20, 21)) > 4).astype(ig::float32))),
        training_counts_(training_sums(ig::ones({shape[2]}, ig::float32))) {
    const ig::array tapered = chirp(ig::arange(pulse_length)) * ig::signal::hamming(pulse_length);
    matched_filter_ = ig::eval(ig::conj(ig::fft::fft(tapered, {.n = shape[2]})).astype(ig::complex64));
  }

  /// Echoes by antenna, Doppler bin and range. Compression is circular, so the last pulse_length ranges are
  /// mixed with the first.
  ig::array focus(const ig::array& received) const {
    const ig::array compressed = ig::signal::spectral_filter(received, matched_filter_);
    return ig::fft::fft(compressed, {.axis = 1, .out = compressed, .window = doppler_window_});
  }

  /// The power in each cell's best beam. For antennas in a line, a transform across them forms the beams.
  ig::array power(const ig::array& echoes) const {
    return ig::fft::peak_power(echoes, {.n = beams_, .axis = 0});
  }

  /// Cell-averaging CFAR: the peaks that stand well above their neighbours in range.
  std::vector<echo> detect(const ig::array& echoes) const {
    constexpr double threshold = 8;
    const ig::array map = ig::eval(power(echoes));
    const ig::array ratio = map * training_counts_ / training_sums(map);
    const ig::array nearby = ig::nn::max_pool(map(ig::newaxis, ig::newaxis), 3, {.stride = 1, .padding = 1});
    const ig::array is_detection = ig::eval(ratio > threshold && map == nearby(0, 0), ratio);

    const ig::array cells = ig::flatnonzero(is_detection);
    const ig::take_options unchecked{.axis = -1, .mode = ig::index_mode::clip};
    const ig::array chosen = ig::take(ig::reshape(echoes, {echoes.shape(0), -1}), cells, unchecked);
    const ig::array beams = ig::argmax(ig::abs(ig::matmul(steering_, chosen)), {.axis = 0});
    const ig::array strengths = ig::take(ig::reshape(ratio, {-1}), cells, unchecked);
    const std::vector<double> rows = ig::stack({cells, beams, strengths}, 1).to_vector<double>();

    const auto frequency = [](double bin, std::int64_t bins) {
      return std::remainder(bin / static_cast<double>(bins), 1);
    };
    const auto ranges = static_cast<double>(map.shape(1));
    std::vector<echo> found;
    for (std::size_t i = 0; i < rows.size(); i += 3) {
      found.push_back({std::fmod(rows[i], ranges), frequency(std::floor(rows[i] / ranges), map.shape(0)),
                       2 * frequency(rows[i + 1], beams_), rows[i + 2]});
    }
    return found;
  }

 private:
  /// Over 16 cells on each side in range, beyond a guard of 4.
  ig::array training_sums(const ig::array& map) const {
    return ig::signal::convolve(map, training_cells_, {.mode = ig::signal::mode::same});
  }

  std::int64_t beams_;
  ig::array steering_;
  ig::array doppler_window_;
  ig::array training_cells_;
  ig::array training_counts_;
  ig::array matched_filter_;
};

/// Whether a detection is within one bin of a target in range, Doppler shift and direction.
inline bool agree(const echo& a, const echo& b, const ig::dims& shape) {
  return std::abs(a.range - b.range) <= 1 &&
         std::abs(a.doppler - b.doppler) <= 1.0 / static_cast<double>(shape[1]) &&
         std::abs(a.direction - b.direction) <= 1.0 / static_cast<double>(shape[0]);
}

}  // namespace radar
