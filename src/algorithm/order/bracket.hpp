#pragma once

#include <cmath>
#include <cstdint>

#include "algorithm/order/kernel/arguments.hpp"

namespace ingot::detail::order {

/// The places in a sorted sample between which a rank of the whole row lies, all but about once in 10,000
/// times. They may be past the sample's ends.
inline kernel::order::sample_range bracket_of(std::int64_t rank, std::int64_t length,
                                              std::int64_t sample_size) {
  const double fraction = (static_cast<double>(rank) + 0.5) / static_cast<double>(length);
  const double expected = fraction * static_cast<double>(sample_size);
  const double margin = 4 * std::sqrt(expected * (1 - fraction)) + 3;
  return {static_cast<std::int64_t>(std::floor(expected - margin)),
          static_cast<std::int64_t>(expected + margin)};
}

}  // namespace ingot::detail::order
