#include <cmath>

#include "core/fail.hpp"
#include "fusion/kernel/convert.hpp"
#include "fusion/ops.hpp"
#include "fusion/visit.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/random.hpp"
#include "random/checks.hpp"
#include "random/transforms.hpp"

// The 16-bit types are drawn in float32 and rounded once, at the end.
namespace ingot::random {

using namespace detail;

namespace {

/// The nearest number of a floating-point type, or with `below` the one before that.
double representable(double value, dtype type, bool below = false) {
  return kernel::visit(type, [&]<class T, dtype Type>() {
    if constexpr (is_floating(Type)) {
      using word = kernel::choose<sizeof(T) == 2, kernel::u16, kernel::wrapping<T>>;
      const T nearest = kernel::convert<T>(value);
      if (!below) return kernel::convert<double>(nearest);
      if (value == 0) return -kernel::convert<double>(kernel::bit_cast<T>(word{1}));
      const auto before = static_cast<word>(kernel::bit_cast<word>(nearest) + (value > 0 ? -1 : 1));
      return kernel::convert<double>(kernel::bit_cast<T>(before));
    }
    return value;
  });
}

void require_finite(const char* operation, const char* name, double value, dtype type) {
  require_floating(operation, type);
  if (!std::isfinite(representable(value, type))) {
    fail<value_error>(operation, "the {} {} is not finite in {}", name, value, type);
  }
}

void require_spread(const char* operation, const char* name, double value, dtype type) {
  require_finite(operation, name, value, type);
  if (value < 0) fail<value_error>(operation, "the {} {} is negative", name, value);
}

void require_normal_parameters(const char* operation, double mean, double deviation, dtype type) {
  require_finite(operation, "mean", mean, type);
  require_spread(operation, "deviation", deviation, type);
}

array scale_and_shift(array x, double scale, double shift) {
  if (scale != 1) x = std::move(x) * scale;
  return shift != 0 ? std::move(x) + shift : std::move(x);
}

}  // namespace

array generator::uniform(const dims& shape, dtype type, device where) {
  require_floating("uniform", type);
  return unit_interval(words("uniform", shape, word_for(type), where), type);
}

array generator::uniform(double low, double high, const dims& shape, dtype type, device where) {
  require_finite("uniform", "lower bound", low, type);
  require_finite("uniform", "upper bound", high, type);
  const double first = representable(low, type);
  const double end = representable(high, type);
  if (first >= end) fail<value_error>("uniform", "no {} lies in [{}, {})", type, low, high);

  const dtype working = arithmetic_type(type);
  array unit = unit_interval(words("uniform", shape, word_for(type), where), working);
  // Between opposite ends of the range the span itself overflows, so work at half scale there.
  const double scale = std::isfinite(representable(end - first, working)) ? 1 : 2;
  array values = scale_and_shift(std::move(unit), end / scale - first / scale, first / scale);
  return as_type(minimum(scale_and_shift(std::move(values), scale, 0), representable(end, type, true)), type);
}

array generator::normal(const dims& shape, dtype type, device where) {
  return normal(0, 1, shape, type, where);
}

array generator::normal(double mean, double deviation, const dims& shape, dtype type, device where) {
  require_normal_parameters("normal", mean, deviation, type);
  array standard = normals("normal", shape, arithmetic_type(type), where);
  return as_type(scale_and_shift(std::move(standard), deviation, mean), type);
}

array generator::lognormal(double mean, double deviation, const dims& shape, dtype type, device where) {
  require_normal_parameters("lognormal", mean, deviation, type);
  array standard = normals("lognormal", shape, arithmetic_type(type), where);
  return as_type(exp(scale_and_shift(std::move(standard), deviation, mean)), type);
}

array generator::exponential(double scale, const dims& shape, dtype type, device where) {
  require_spread("exponential", "scale", scale, type);
  array unit = open_unit_interval(words("exponential", shape, word_for(type), where), arithmetic_type(type));
  return as_type(log(std::move(unit)) * -scale, type);
}

}  // namespace ingot::random
