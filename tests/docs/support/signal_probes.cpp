#include "docs/support/probe.hpp"

namespace ingot_test::support {
namespace {

namespace im = ig::image;

im::write_options lossless(ig::dtype type) {
  return {.codec = im::codec::jpeg2000, .jpeg2000 = {.bit_depth = ig::itemsize(type) > 2 ? 20 : 0}};
}

}  // namespace

probes signal_probes() {
  // clang-format off
  return {
    CALL(fft::fft, m), CALL(fft::ifft, m), CALL(fft::rfft, m), CALL(fft::irfft, m), CALL(fft::fft2, m),
    CALL(fft::ifft2, m), CALL(fft::rfft2, m), CALL(fft::irfft2, m), CALL(fft::fftn, m), CALL(fft::ifftn, m),
    CALL(fft::rfftn, m), CALL(fft::irfftn, m), CALL(fft::dct, m), CALL(fft::idct, m), CALL(fft::dctn, m),
    CALL(fft::idctn, m), CALL(fft::fftshift, m), CALL(fft::ifftshift, m),
    CALL(fft::fftfreq, 8, {.dtype = type}), CALL(fft::rfftfreq, 8, {.dtype = type}),
    CALL(signal::spectral_filter, x, y), CALL(signal::convolve, x, y), CALL(signal::correlate, x, y),
    CALL(signal::convolve2d, m, m), CALL(signal::correlate2d, m, m), CALL(signal::hann, 8, {.dtype = type}),
    CALL(signal::hamming, 8, {.dtype = type}), CALL(signal::blackman, 8, {.dtype = type}),
    CALL(fft::power_spectrum, x), CALL(fft::peak_power, x),
    CALL(signal::kaiser, 8, 2, {.dtype = type}), CALL(signal::stft, x, ig::ones({4})),
    CALL(signal::istft, m(ig::slice(), ig::slice(5)), ig::ones({8})), CALL(nn::conv1d, maps(0), maps(0)),
    CALL(nn::conv2d, maps, maps), CALL(nn::conv3d, maps(ig::newaxis), maps(ig::newaxis)),
    CALL(nn::conv_input_gradient, ig::reshape(x(0), {1, 1, 1, 1}), maps, maps.shape()),
    CALL(nn::conv_weight_gradient, ig::reshape(x(0), {1, 1, 1, 1}), maps, maps.shape()),
    CALL(nn::linear, x, m), PROBE("nn::activate (elu)", ig::nn::activate(x, ig::nn::activation::elu)), CALL(nn::batch_norm, m, x, y),
    CALL(nn::relu, x), CALL(nn::clipped_relu, x), CALL(nn::leaky_relu, x), CALL(nn::elu, x),
    CALL(nn::sigmoid, x), CALL(nn::tanh, x), CALL(nn::swish, x), CALL(nn::gelu, x), CALL(nn::gelu_tanh, x),
    CALL(nn::layer_norm, x), CALL(nn::softmax, x), CALL(nn::log_softmax, x), CALL(nn::channels_last, maps),
    CALL(nn::max_pool, maps, 2), CALL(nn::avg_pool, maps, 2), CALL(nn::adaptive_max_pool, maps, 2),
    CALL(nn::adaptive_avg_pool, maps, 2), CALL(image::resize, picture, {8, 8}),
    PROBE("image::resize (nearest)", im::resize(picture, {8, 8}, {.method = im::interpolation::nearest})),
    CALL(image::resize_batch, {picture}, {8, 8}),
    PROBE("image::encode (JPEG)", im::read(im::encode(picture))),
    PROBE("image::encode (JPEG 2000)", im::read(im::encode(picture, lossless(type)))),
    PROBE("image::encode_planes (JPEG 2000)", im::read(im::encode_planes({m}, lossless(type)))),
    PROBE_BODY("image::write (JPEG)", const scratch_directory folder;
        im::write(folder.path() / "a.jpg", picture); return im::read(folder.path() / "a.jpg")),
    PROBE_BODY("image::write_planes (JPEG)", const scratch_directory folder;
        im::write_planes(folder.path() / "a.jpg", {m}); return im::read(folder.path() / "a.jpg")),
  };
  // clang-format on
}

}  // namespace ingot_test::support
