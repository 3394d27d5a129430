#include "algorithm/running_product.hpp"

#include <cmath>
#include <limits>

#include "algorithm/arguments.hpp"
#include "core/recorder.hpp"
#include "fusion/ops.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"

namespace ingot::detail::algorithm {
namespace {

/// A stretch's product is the ratio of two running products. One that overflowed shows in the result; one
/// that vanished matters only if an earlier product was large enough to bring it back.
bool stayed_in_range(const array& products, double initial) {
  const double least_normal =
      products.dtype() == float32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  // One pass settles the usual cases, in which no product passes 1, or none is far from it.
  if (products.size() <= INT32_MAX && std::fabs(initial) <= 1) {
    const array size = abs(products);
    const double lowest = std::sqrt(least_normal);
    const array is_far = !(size >= lowest && size <= 1 / lowest);
    const auto counts = sum((!(size <= 1)).astype(int64) + (is_far.astype(int64) << 32)).item<std::int64_t>();
    if (counts >> 32 == 0 || static_cast<std::uint32_t>(counts) == 0) return true;
  }
  const auto greatest = max(abs(products)).item<double>();
  const double bound = std::fmax(greatest, std::fabs(initial));
  if (!std::isfinite(greatest)) return false;
  return bound <= 1 || min(abs(products)).item<double>() >= bound * least_normal;
}

/// Takes from each factor the power of two that keeps the running product near 1, which is exact.
array scaled_product(const array& x, const scan_job& job) {
  const array factors = pad(as_type(x, job.type), {{0, 0}, {1, 0}, {0, 0}}, {.value = job.initial});
  const array magnitudes = log2(abs(factors.astype(float64)));
  const array exponents =
      rint(scan_lines(where(isfinite(magnitudes), magnitudes, 0), {combine::sum, float64, 0})).astype(int64);
  const array scaled = ldexp(factors, -diff(pad(exponents, {{0, 0}, {1, 0}, {0, 0}}), {.axis = 1}));
  const array products = ldexp(scan_lines(scaled, {combine::prod, job.type, 1}), exponents);
  const slice wanted = job.closing_total ? slice() : job.exclusive ? slice(0, -1) : slice(1, none);
  return products(slice(), wanted).copy();
}

}  // namespace

array running_product(const array& x, const scan_job& job) {
  if (x.size() == 0) return scan_lines(x, job);
  const array factors = as_type(x, job.type);
  scan_job wide = job;
  wide.type = arithmetic_type(job.type);
  // The check waits for the device, which a recording cannot.
  if (recorder::active() == nullptr) {
    const array products = scan_lines(factors, wide);
    if (stayed_in_range(products, job.initial.real())) return as_type(products, job.type);
  }
  return as_type(scaled_product(factors, wide), job.type);
}

}  // namespace ingot::detail::algorithm
