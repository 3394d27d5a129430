#include "random/transforms.hpp"

#include <algorithm>
#include <cmath>

#include "fusion/ops.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/math.hpp"

namespace ingot::detail {
namespace {

int significand_bits(dtype type) {
  if (type == float16) return 11;
  if (type == bfloat16) return 8;
  return type == float32 ? 24 : 53;
}

int width_of(const array& words) { return 8 * itemsize(words.dtype()); }

/// Converts words whose top bit is clear. Signed integers convert faster.
array to_real(array words, dtype type) {
  const dtype signed_word = words.dtype() == uint64 ? int64 : int32;
  return std::move(words).astype(signed_word).astype(type);
}

}  // namespace

array unit_interval(array words, dtype type) {
  const int kept = std::min(significand_bits(type), width_of(words));
  const int dropped = width_of(words) - kept;
  array whole = dropped == 0 ? std::move(words).astype(type)
                             : to_real(std::move(words) >> dropped, arithmetic_type(type));
  return as_type(std::move(whole) * std::ldexp(1.0, -kept), type);
}

array open_unit_interval(array words, dtype type) {
  // The largest words round up to a power of two, which this takes to the last number below 1.
  const double step = std::ldexp(1 - std::ldexp(1.0, -significand_bits(type)), 1 - width_of(words));
  return to_real((std::move(words) >> 1) | 1, type) * step;
}

array normal_quantile(array words, dtype type) {
  // Numbers near 1 are too coarse for the upper tail, so it mirrors the lower one.
  const array upper = words >= std::uint64_t{1} << (width_of(words) - 1);
  const double step = std::ldexp(1.0, -width_of(words));
  array mirrored = ~words;
  array lower_half = to_real(where(upper, std::move(mirrored), std::move(words)), arithmetic_type(type));
  const array quantile = ndtri((std::move(lower_half) + 0.5) * step);
  return as_type(where(upper, -quantile, quantile), type);
}

}  // namespace ingot::detail
