#pragma once

#include "sparse/matrices.hpp"
#include "support/host_array.hpp"

namespace ingot_test {

/// a x for a vector or a matrix, summed in extended precision and rounded to their common type.
inline host_array times(const host_matrix& a, const host_array& x) {
  ig::dims shape = x.shape;
  shape[0] = a.rows;
  const std::int64_t width = shape.size() == 1 ? 1 : shape[1];
  numbers sums(a.rows * width);
  for (const auto& [place, value] : a.entries) {
    for (std::int64_t j = 0; j < width; ++j)
      sums[place.first * width + j] += value * x.values[place.second * width + j];
  }
  return tabulate(ig::result_type(a.type, x.type), shape, [&](std::int64_t i) { return sums[i]; });
}

}  // namespace ingot_test
