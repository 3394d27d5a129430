#pragma once

#include <cstdint>
#include <optional>

#include "ingot/sparse/matrix.hpp"

// Orders of the unknowns that keep factors sparse.
namespace ingot::sparse {

/// How to order the unknowns before a factorisation.
enum class ordering {
  automatic,
  natural,
  /// Approximate minimum degree.
  amd,
  /// Ingot's own nested dissection, on all cores.
  dissection,
  /// METIS's nested dissection.
  metis,
  /// Dissection of a box of grid points by planes.
  geometric,
  /// Reverse Cuthill-McKee, which narrows the band.
  rcm,
  /// The caller's permutation.
  given,
};

struct ordering_options {
  /// Left automatic, it is `geometric` if there is a box and `given` if there is a permutation.
  ordering method = ordering::automatic;
  /// The extents of the grid whose points, in row-major order, are the unknowns.
  dims box{};
  /// The unknown to eliminate at each step.
  std::optional<array> permutation{};
};

INGOT_API const char* to_string(ordering method);

/// The unknown to eliminate at each step, as int64 on a's device. It depends only on the pattern of a + a^T.
INGOT_API array order(const matrix& a, const ordering_options& options = {});

}  // namespace ingot::sparse
