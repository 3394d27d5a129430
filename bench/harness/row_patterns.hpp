#pragma once

#include "ingot/ingot.hpp"

// Sparse matrices of several kinds, with random values, on the default device.
// areas/sparse_product.py makes the same kinds for the peers.
namespace bench::row_patterns {

namespace ig = ingot;

inline ig::array uniform(std::int64_t count) {
  static ig::random::generator source(1);
  return ig::eval(source.uniform({count}));
}

inline ig::sparse::matrix square(std::int64_t order, const ig::array& rows, const ig::array& columns) {
  return ig::sparse::from_triplets({order, order}, rows, columns, uniform(rows.size()));
}

/// Couples `block` unknowns at each point of a cube with those at its 6 or 26 neighbours.
inline ig::sparse::matrix stencil(std::int64_t side, int points, std::int64_t block = 1,
                                  bool renumbered = false) {
  const std::int64_t order = side * side * side * block;
  std::vector<std::int64_t> steps;
  for (int at = 0; at < 27; ++at) {
    if (points == 27 || std::abs(at / 9 - 1) + std::abs(at / 3 % 3 - 1) + std::abs(at % 3 - 1) <= 1) {
      for (std::int64_t i = 0; i < block; ++i) steps.push_back(at * block + i);
    }
  }
  const ig::array step = ig::asarray(steps);
  const ig::array row = ig::expand_dims(ig::arange(order), 1);
  ig::array column = ig::full({}, 0);
  ig::array inside = ig::full({}, true);
  for (const auto& [stride, digit] : {std::pair<std::int64_t, int>{side * side, 9}, {side, 3}, {1, 1}}) {
    const ig::array at = ig::eval(ig::floor_divide(row, stride * block) % side) +
                         ig::eval(ig::floor_divide(step, digit * block) % 3 - 1);
    column = column * side + at;
    inside = inside & (at >= 0) & (at < side);
  }
  const ig::array rows = ig::copy_if(ig::broadcast_to(row, inside.shape()), inside);
  const ig::array columns = ig::copy_if(column * block + step % block, inside);
  if (!renumbered) return square(order, rows, columns);
  const ig::array label = ig::argsort(uniform(order));
  return square(order, ig::take(label, rows), ig::take(label, columns));
}

/// Random places. With a skew above 1, the lengths of rows and of columns follow a power law.
inline ig::sparse::matrix scattered(std::int64_t order, std::int64_t entries, double skew = 1) {
  const auto places = [&] { return (ig::pow(uniform(entries), skew) * order).astype(ig::int64); };
  return square(order, places(), places());
}

/// The diagonal, the last row and the last column.
inline ig::sparse::matrix arrow(std::int64_t order) {
  const ig::array all = ig::arange(order);
  const ig::array last = ig::full({order}, order - 1);
  return square(order, ig::concat({all, all, last}), ig::concat({all, last, all}));
}

}  // namespace bench::row_patterns
