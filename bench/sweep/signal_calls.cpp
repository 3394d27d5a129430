#include "bench/sweep/calls.hpp"

namespace bench::sweep {
namespace {

// clang-format off
const calls transforms{
  UNARY(fft::fft), UNARY(fft::ifft), UNARY(fft::rfft), UNARY(fft::irfft), UNARY(fft::fft2), UNARY(fft::ifft2),
  UNARY(fft::rfft2), UNARY(fft::irfft2), UNARY(fft::fftn), UNARY(fft::ifftn), UNARY(fft::rfftn),
  UNARY(fft::irfftn), UNARY(fft::dct), UNARY(fft::idct), UNARY(fft::dctn), UNARY(fft::idctn),
  UNARY(fft::fftshift), UNARY(fft::ifftshift), UNARY(fft::power_spectrum), UNARY(fft::peak_power),
  CALL(fft::fftfreq, x[0].size(), {.dtype = type}), CALL(fft::rfftfreq, x[0].size(), {.dtype = type}),
  BINARY(signal::spectral_filter), BINARY(signal::convolve), BINARY(signal::correlate),
  BINARY(signal::convolve2d), BINARY(signal::correlate2d), CALL(signal::hann, x[0].size(), {.dtype = type}),
  CALL(signal::hamming, x[0].size(), {.dtype = type}), CALL(signal::blackman, x[0].size(), {.dtype = type}),
  CALL(signal::kaiser, x[0].size(), 8, {.dtype = type}),
  CALL(signal::stft, x[0], x[1], {.hop = 16, .center = false}),
  CALL(signal::istft, x[0], x[1], {.hop = 16, .center = false}),
};

const calls layers{
  BINARY(nn::conv1d), CALL(nn::conv2d, x[0], x[1], {.padding = 1}), CALL(nn::conv3d, x[0], x[1], {.padding = 1}),
  CALL(nn::conv_input_gradient, x[0], x[1], x[0].shape(), {.padding = 1}),
  CALL(nn::conv_weight_gradient, x[0], x[0], x[1].shape(), {.padding = 1}), BINARY(nn::linear),
  CALL(nn::batch_norm, x[0], x[1], x[1]), UNARY(nn::clipped_relu), UNARY(nn::leaky_relu), UNARY(nn::elu),
  UNARY(nn::swish), UNARY(nn::gelu), UNARY(nn::gelu_tanh), UNARY(nn::layer_norm), UNARY(nn::softmax),
  UNARY(nn::log_softmax), UNARY(nn::channels_last), CALL(nn::max_pool, x[0], 2), CALL(nn::avg_pool, x[0], 2),
  CALL(nn::adaptive_max_pool, x[0], 3), CALL(nn::adaptive_avg_pool, x[0], 3),
  CALL(image::resize, x[0], {x[0].shape(2) * 2 / 3, x[0].shape(3) * 2 / 3}, {.planar = true}),
};
// clang-format on

}  // namespace
}  // namespace bench::sweep
