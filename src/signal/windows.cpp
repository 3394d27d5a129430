#include <cmath>

#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/signal.hpp"
#include "parallel/step.hpp"
#include "signal/kernel/window.hpp"

namespace ingot::signal {
namespace {

using namespace kernel::signal;

template <class T, class Shape>
array filled(std::int64_t n, const window_options& how, const Shape& shape) {
  const std::int64_t last = how.periodic ? n : n - 1;
  array values = empty({n}, dtype_of<T>, how.device);
  detail::step call("window", how.device);
  call.for_each(last / 2 + 1, fill_window<T, Shape>{shape, call.write<T>(values), n, last},
                detail::default_grain / 16);
  return values;
}

template <class Shape>
array window(std::string_view operation, std::int64_t n, const window_options& how, const Shape& shape) {
  if (n < 0) detail::fail<value_error>(operation, "the length is {}", n);
  if (!is_floating(how.dtype)) detail::fail<type_error>(operation, "a window cannot be {}", how.dtype);
  if (n <= 1) return ones({n}, how.dtype, how.device);
  if (how.dtype == float32) return filled<float>(n, how, shape);
  return detail::as_type(filled<double>(n, how, shape), how.dtype);
}

}  // namespace

array hann(std::int64_t n, const window_options& how) {
  return window("hann", n, how, cosine_shape{0, 1, 0});
}

array hamming(std::int64_t n, const window_options& how) {
  return window("hamming", n, how, cosine_shape{0.08, 0.92, 0});
}

array blackman(std::int64_t n, const window_options& how) {
  return window("blackman", n, how, cosine_shape{0, 0.36, 0.64});
}

array kaiser(std::int64_t n, double beta, const window_options& how) {
  if (!std::isfinite(beta)) detail::fail<value_error>("kaiser", "beta is {}", beta);
  return window("kaiser", n, how, kaiser_shape{std::abs(beta), scaled_bessel_i0(std::abs(beta))});
}

}  // namespace ingot::signal
