#include <algorithm>
#include <complex>
#include <numbers>

#include "bench/harness/transform_names.hpp"
#include "bench/harness/type_named.hpp"
#include "bench/harness/workload.hpp"

namespace bench {
namespace {

namespace fft = ig::fft;
namespace signal = ig::signal;
using ig::array;
using ig::slice;

array noise(const ig::dims& shape, ig::dtype type) {
  const auto part = [&] { return uniform(shape, ig::real_type(type)) - 0.5; };
  return ig::eval(ig::is_complex(type) ? part() + std::complex(0.0, 1.0) * part() : part());
}

/// exp(-2 pi i j k / n) for each of these j.
array wave(const array& j, std::int64_t k, std::int64_t n) {
  return ig::exp(j * k % n * std::complex(0.0, -2 * std::numbers::pi / static_cast<double>(n)));
}

/// Compares real parts with the sum of terms(index), to the rounding that the terms' size allows.
checker sums_to(const std::function<array(const ig::dims&)>& terms) {
  return [=](const array& result) {
    const double size = ig::sqrt(ig::mean(ig::square(ig::abs(result)))).item<double>();
    const double tolerance = ig::real_type(result.dtype()) == ig::float32 ? 1e-5 : 1e-12;
    sampled([&](const ig::dims& index) { return ig::real(ig::sum(terms(index))).item<double>() / size; },
            {.tolerance = tolerance, .count = 3})(ig::real(result) / size);
  };
}

/// The line of x that has this index on the other axes, or all of x.
array line_of(const array& x, const ig::dims& index, std::optional<int> axis) {
  std::vector<ig::subscript> subscripts;
  subscripts.reserve(x.ndim());
  for (int i = 0; i < x.ndim(); ++i)
    subscripts.push_back(!axis || i == *axis ? slice() : slice(index[i], index[i] + 1));
  return x.at(subscripts).astype(ig::complex128);
}

int batch_for(const array& x) { return x.size() <= 1 << 16 ? 100 : 1; }

figure time_transform(const transform_name& name, ig::dtype type) {
  const bool is_inverse = name.operation.starts_with('i');
  const bool from_half = name.operation.starts_with("irfft");
  const int last = static_cast<int>(name.shape.size()) - 1;
  const std::optional<int> axis =
      name.is_nd() ? std::nullopt : std::optional(name.operation == "down" ? last - 1 : last);
  const fft::nd_options how{.axes = axis ? ig::axes(*axis) : ig::axes()};
  const array signal = noise(name.shape, type);
  const array x = from_half ? ig::eval(fft::rfftn(signal, how)) : signal;
  const fft::nd_options back{.s = axis ? ig::dims{name.shape.back()} : ig::dims(name.shape),
                             .axes = how.axes};
  const auto terms = [&](const ig::dims& index) {
    array values = line_of(signal, index, axis);

    for (int i = axis.value_or(0); i <= axis.value_or(last); ++i) {
      const std::int64_t n = name.shape[i];
      ig::dims along = ig::dims::filled(last + 1, 1);
      along[i] = n;
      const array j = ig::reshape(ig::arange(n), along);
      values = values * (name.operation == "dct" ? 2 * wave(2 * j + 1, index[i], 4 * n)
                         : is_inverse            ? ig::conj(wave(j, index[i], n)) / n
                                                 : wave(j, index[i], n));
    }
    return values;
  };
  const auto sample = [&](const ig::dims& index) {
    return array(signal.at(std::vector<ig::subscript>(index.begin(), index.end())));
  };
  const auto function = name.operation == "dct"              ? fft::dctn
                        : name.operation.starts_with("rfft") ? fft::rfftn
                        : from_half                          ? fft::irfftn
                        : is_inverse                         ? fft::ifftn
                                                             : fft::fftn;
  return measure({{x},
                  [&] { return function(x, from_half ? back : how); },
                  from_half ? sums_to(sample) : sums_to(terms),
                  batch_for(x)});
}

figure time_filter(const transform_name& name, ig::dtype type) {
  const std::int64_t n = name.shape.back();
  const bool real = !ig::is_complex(type);
  const array x = noise(name.shape, type);
  const array response = noise({n}, type);
  const array h = ig::eval(real ? fft::rfft(response) : fft::fft(response));
  const auto terms = [&](const ig::dims& index) {
    return line_of(x, index, x.ndim() - 1) * ig::roll(ig::flip(response), {index.back() + 1});
  };
  return measure(
      {{x, h}, [&] { return signal::spectral_filter(x, h, {.real = real}); }, sums_to(terms), batch_for(x)});
}

figure time_convolution(const transform_name& name, ig::dtype type) {
  const array x = noise(name.shape, type);
  const array h = noise(name.extra, type);
  const std::vector<std::string> methods{"", "direct", "fft", "overlap_save"};
  signal::method used{};
  const signal::convolve_options how{
      .method = static_cast<signal::method>(std::ranges::find(methods, name.method) - methods.begin()),
      .chosen = &used};
  const auto terms = [&](const ig::dims& index) {
    std::vector<ig::subscript> samples(index.begin(), index.end() - h.ndim());
    std::vector<ig::subscript> taps;
    for (int back = h.ndim(); back > 0; --back) {
      const std::int64_t i = index[index.size() - back];
      const std::int64_t first = std::max<std::int64_t>(i - h.shape(-back) + 1, 0);
      const std::int64_t end = std::min(i + 1, x.shape(-back));
      samples.emplace_back(slice(first, end));
      taps.emplace_back(slice(i + 1 - end, i + 1 - first));
    }
    return x.at(samples).astype(ig::complex128) * ig::flip(h.at(taps));
  };
  const auto function = h.ndim() == 1 ? signal::convolve : signal::convolve2d;
  figure result = measure({{x, h}, [&] { return function(x, h, how); }, sums_to(terms), batch_for(x)});
  result.detail = methods[static_cast<int>(used)];
  return result;
}

figure time_stft(const transform_name& name, ig::dtype type) {
  const std::int64_t width = name.extra[0];
  const std::int64_t hop = name.extra[1];
  const array x = noise(name.shape, type);
  const array window = signal::hann(width, {.dtype = ig::real_type(type)});
  const auto terms = [&](const ig::dims& index) {
    return x(index[0], slice(index[1] * hop, index[1] * hop + width)) * window *
           wave(ig::arange(width), index[2], width);
  };
  return measure(
      {{x}, [&] { return signal::stft(x, window, {.hop = hop, .center = false}); }, sums_to(terms)});
}

figure time_named(const std::string& text) {
  const transform_name name(text);
  const ig::dtype type = type_named(name.type);
  if (name.operation == "filter") return time_filter(name, type);
  if (name.operation == "convolve") return time_convolution(name, type);
  if (name.operation == "stft") return time_stft(name, type);
  if (name.operation != "first") return time_transform(name, type);
  ig::eval(fft::ifft(noise({3}, type)));
  const array x = noise(name.shape, type);
  ig::synchronize();
  return {seconds_of([&] {
    ig::eval(fft::ifft(x));
    ig::synchronize();
  })};
}

const case_family named("fourier.", time_named);
const case_family on_cpu("C3.fourier.", time_named);
const cases targets{
    {"T1", [] { return time_named("fft.complex64.16384x4096"); }},
    {"T2", [] { return time_named("filter.complex64.16384x4096"); }},
};

}  // namespace
}  // namespace bench
