#pragma once

#include <cstdint>
#include <vector>

#include "support/host_array.hpp"

namespace ingot_test {

enum class domain : std::uint8_t {
  ordinary,  ///< Floats within 4 of zero; integers both small and from the whole range.
  positive,  ///< From 1/8 to 4; integers from 1 to 4.
  small,     ///< Whole numbers within 3 of zero, whose sums and products are exact.
};

/// Seeded values that are the same on every machine.
host_array sample(ig::dtype type, const ig::dims& shape, std::uint64_t seed = 0,
                  domain from = domain::ordinary);

/// Zeros, ones, the ends of the range and, where the type has them, subnormals, infinities and NaN.
host_array special_values(ig::dtype type);

/// 0, 1, 2, ... in row-major order.
host_array counting(const ig::dims& shape, ig::dtype type = ig::int32);

/// The element types for which `wanted` is true.
std::vector<ig::dtype> types_where(bool (*wanted)(ig::dtype));

}  // namespace ingot_test
