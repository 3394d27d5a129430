#pragma once

#include <optional>

#include "amg/strength.hpp"
#include "ingot/sparse/amg.hpp"

namespace ingot::detail::amg {

using ingot::sparse::amg_options;

/// How a level gets its correction from the next.
struct transfer {
  /// Of the level's type. It has no columns if nothing is left to correct.
  csr prolongation;
  /// For classical coarsening, whether each point is on the next level too.
  std::optional<array> is_coarse{};
  /// If it is not the prolongation's conjugate transpose.
  std::optional<csr> restriction{};
  /// A sparser prolongation, for where the first would make the next level dense.
  std::optional<csr> unsmoothed{};
};

bool is_classical(ingot::sparse::coarsening method);

/// For a real matrix and a classical coarsening. Levels count from 0.
INGOT_API transfer classical_transfer(const csr& a, const amg_options& options, int level);

}  // namespace ingot::detail::amg
