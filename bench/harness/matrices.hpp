#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace bench {

/// A square matrix for a library that is called directly. A shift by the order makes it positive definite,
/// whichever triangle is read.
template <class T>
std::vector<T> random_matrix(std::int64_t order, std::int64_t shift = 0) {
  std::minstd_rand engine(std::random_device{}());
  constexpr auto step = static_cast<T>(2.0 / std::minstd_rand::max());
  std::vector<T> values(order * order);
  for (T& value : values) value = static_cast<T>(engine()) * step - 1;
  for (std::int64_t i = 0; i < order; ++i) values[i * (order + 1)] += static_cast<T>(shift);
  return values;
}

}  // namespace bench
