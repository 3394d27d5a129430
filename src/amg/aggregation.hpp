#pragma once

#include "amg/smoother.hpp"

namespace ingot::detail::amg {

/// The vectors that a level's prolongation must reproduce.
struct near_null_space {
  /// A column for each. Absent, it is a constant for each of a point's unknowns.
  std::optional<array> vectors;
  int block_size;
};

/// Plain or smoothed aggregation. `space` becomes that of the next level.
transfer aggregation_transfer(const level_matrix& level, const amg_options& options, int depth,
                              near_null_space& space);

}  // namespace ingot::detail::amg
