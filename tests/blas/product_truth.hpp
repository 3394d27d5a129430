#pragma once

#include "support/test.hpp"

namespace ingot_test {

/// Values whose products sum exactly in any order: integers from the whole range, or small whole floats.
inline host_array exact_sample(ig::dtype type, const ig::dims& shape, std::uint64_t seed) {
  return sample(type, shape, seed, ig::is_integer(type) ? domain::ordinary : domain::small);
}

/// The product of matrices by its definition, in 64 bits on the CPU, with no product kernel.
inline ig::array wide_product(const ig::array& a, const ig::array& b) {
  const ig::dtype real = ig::is_integer(a.dtype()) ? ig::int64 : ig::float64;
  const ig::dtype wide = ig::is_complex(a.dtype()) ? ig::complex128 : real;
  return ig::sum(
      ig::expand_dims(a.to(ig::cpu).astype(wide), -1) * ig::expand_dims(b.to(ig::cpu).astype(wide), -3),
      {.axis = -2});
}

/// Whether `actual` holds these values, rounded or wrapped to its type.
inline testing::AssertionResult holds_exactly(const ig::array& actual, const ig::array& wide) {
  const ig::array found = actual.to(ig::cpu);
  const ig::array expected = wide.astype(actual.dtype());
  if (found.shape() == expected.shape() && ig::all(found == expected).item<bool>())
    return testing::AssertionSuccess();
  return matches(found, expected);
}

}  // namespace ingot_test
