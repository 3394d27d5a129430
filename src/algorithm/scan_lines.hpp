#pragma once

#include <string>

#include "algorithm/kernel/tile_scan.hpp"
#include "ingot/scan.hpp"

namespace ingot::detail::algorithm {

struct scan_job {
  combine how;
  /// Of the result.
  dtype type;
  scalar initial;
  bool exclusive = false;
  /// In an exclusive scan, add the total of all the elements at the end.
  bool closing_total = false;
};

/// The GPU's single-pass kernel for these types. A test can compile it with no GPU.
INGOT_API std::string tile_scan_source(combine how, dtype from, dtype to, kernel::algorithm::restart when);

/// The value of a type that changes no total.
scalar identity_of(combine how, dtype type);

/// Scans the middle axis of an array of rank 3.
array scan_lines(const array& x, const scan_job& job);

/// The total of each run of a vector that is not empty. `heads` has a bit set for each run's first element,
/// and `bounds` holds their positions and then the vector's length.
array total_runs(const array& x, const array& heads, const array& bounds, combine how, dtype type);

}  // namespace ingot::detail::algorithm
