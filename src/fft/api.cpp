#include "fft/arguments.hpp"
#include "fft/transform.hpp"

namespace ingot::fft {
namespace {

array along_many(std::string_view operation, transform kind, const array& x, const nd_options& how,
                 int usual_axes, const detail::fourier::line_extras& extras = {}) {
  detail::fourier::check_rank(operation, x);
  return detail::fourier::transform(operation, kind, x, how, usual_axes, extras);
}

nd_options for_one_axis(std::string_view operation, const options& how) {
  const dims lengths = how.n ? dims{detail::fourier::checked_length(operation, *how.n)} : dims{};
  return {lengths, how.axis, how.norm, how.out};
}

array along_one(std::string_view operation, transform kind, const array& x, const options& how,
                bool powers = false) {
  return along_many(operation, kind, x, for_one_axis(operation, how), 1, {how.window, powers});
}

transform forward_of(const array& x) { return is_complex(x.dtype()) ? transform::fft : transform::rfft; }

}  // namespace

array fft(const array& x, const options& how) { return along_one("fft", transform::fft, x, how); }
array ifft(const array& x, const options& how) { return along_one("ifft", transform::ifft, x, how); }
array rfft(const array& x, const options& how) { return along_one("rfft", transform::rfft, x, how); }
array irfft(const array& x, const options& how) { return along_one("irfft", transform::irfft, x, how); }
array dct(const array& x, const options& how) { return along_one("dct", transform::dct, x, how); }
array idct(const array& x, const options& how) { return along_one("idct", transform::idct, x, how); }

array power_spectrum(const array& x, const options& how) {
  return along_one("power_spectrum", forward_of(x), x, how, true);
}

array peak_power(const array& x, const options& how) {
  constexpr const char* operation = "peak_power";
  detail::fourier::check_rank(operation, x);
  return detail::fourier::peak_power(operation, forward_of(x), x, for_one_axis(operation, how), how.window);
}

array fft2(const array& x, const nd_options& how) { return along_many("fft2", transform::fft, x, how, 2); }
array ifft2(const array& x, const nd_options& how) { return along_many("ifft2", transform::ifft, x, how, 2); }
array rfft2(const array& x, const nd_options& how) { return along_many("rfft2", transform::rfft, x, how, 2); }
array irfft2(const array& x, const nd_options& how) {
  return along_many("irfft2", transform::irfft, x, how, 2);
}

array fftn(const array& x, const nd_options& how) { return along_many("fftn", transform::fft, x, how, 0); }
array ifftn(const array& x, const nd_options& how) { return along_many("ifftn", transform::ifft, x, how, 0); }
array rfftn(const array& x, const nd_options& how) { return along_many("rfftn", transform::rfft, x, how, 0); }
array irfftn(const array& x, const nd_options& how) {
  return along_many("irfftn", transform::irfft, x, how, 0);
}
array dctn(const array& x, const nd_options& how) { return along_many("dctn", transform::dct, x, how, 0); }
array idctn(const array& x, const nd_options& how) { return along_many("idctn", transform::idct, x, how, 0); }

}  // namespace ingot::fft
