#pragma once

#include <cstdint>
#include <optional>

#include "ingot/array.hpp"

// Filters, windows and short-time transforms, with SciPy's names and meaning.
namespace ingot::signal {

struct filter_options {
  /// The length of the transform. x is cut or padded with zeros to fit.
  std::optional<std::int64_t> n{};
  int axis = -1;
  /// Whether x is real and h holds the n / 2 + 1 bins of rfft. The result is then real.
  bool real = false;
  /// Where to write the result. It has the result's shape and type, and may be x.
  std::optional<array> out{};
};

/// ifft(fft(x) * h), without storing the spectrum. A 1-D h lies along the axis; any other broadcasts with x.
INGOT_API array spectral_filter(const array& x, const array& h, const filter_options& how = {});

enum class mode {
  full,   ///< Wherever the two overlap.
  same,   ///< The middle of that, as long as the first argument.
  valid,  ///< Wherever one lies wholly inside the other.
};

enum class method { automatic, direct, fft, overlap_save };

struct convolve_options {
  signal::mode mode = mode::full;
  signal::method method = method::automatic;
  /// Set to the method that ran.
  signal::method* chosen = nullptr;
};

/// Along the last axis. The other axes broadcast.
INGOT_API array convolve(const array& x, const array& h, const convolve_options& how = {});
/// The convolution with h reversed and conjugated.
INGOT_API array correlate(const array& x, const array& h, const convolve_options& how = {});
/// The same two over the last two axes.
INGOT_API array convolve2d(const array& x, const array& h, const convolve_options& how = {});
INGOT_API array correlate2d(const array& x, const array& h, const convolve_options& how = {});

struct window_options {
  /// The first n values of the window of n + 1, as spectral analysis wants. Otherwise it is symmetric.
  bool periodic = false;
  ingot::dtype dtype = float64;
  ingot::device device = default_device();
};

INGOT_API array hann(std::int64_t n, const window_options& how = {});
INGOT_API array hamming(std::int64_t n, const window_options& how = {});
INGOT_API array blackman(std::int64_t n, const window_options& how = {});
INGOT_API array kaiser(std::int64_t n, double beta, const window_options& how = {});

struct stft_options {
  /// Samples from one frame to the next. By default a quarter of the window.
  std::optional<std::int64_t> hop{};
  /// The length of each transform, if frames are to be padded with zeros.
  std::optional<std::int64_t> n{};
  /// Whether frame f is centred on sample f * hop, with zeros beyond the ends. Otherwise it starts there.
  bool center = true;
};

/// The transforms of windowed frames of the last axis, as (..., frames, bins): by rfft if x is real, else by
/// fft. They take x's precision, whatever the window's.
INGOT_API array stft(const array& x, const array& window, const stft_options& how = {});

struct istft_options {
  std::optional<std::int64_t> hop{};
  std::optional<std::int64_t> n{};
  bool center = true;
  /// Whether the signal was real.
  bool real = true;
  /// The signal's length. By default the least that has this many frames.
  std::optional<std::int64_t> length{};
};

/// The signal whose stft() is nearest to z, by weighted overlap and add.
INGOT_API array istft(const array& z, const array& window, const istft_options& how = {});

}  // namespace ingot::signal
