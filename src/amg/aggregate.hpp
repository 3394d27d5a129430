#pragma once

#include "amg/strength.hpp"

namespace ingot::detail::amg {

struct aggregates {
  /// For each point, as int32. It is -1 for one that depends on no other, which smoothing solves.
  array numbers;
  std::int64_t count;
};

aggregates aggregate(const csr& a, const array& strong);

/// A matrix with a row for each of `numbers`, which holds a row of `values` from the column numbers * width
/// on, or nothing for -1. `values` has as many rows, and `width` columns.
csr spread_over(const aggregates& groups, const array& values);

}  // namespace ingot::detail::amg
