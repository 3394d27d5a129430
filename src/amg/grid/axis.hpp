#pragma once

#include <array>
#include <cstdint>

#include "ingot/sparse/poisson.hpp"

namespace ingot::detail::amg {

/// One axis of a level: finite volumes of one width, but for the last, which takes what is left. Lengths are
/// in units of the axis's finest spacing.
struct grid_axis {
  std::int64_t length = 1;
  std::array<ingot::sparse::wall, 2> walls{ingot::sparse::wall::neumann, ingot::sparse::wall::neumann};
  /// What multiplies its second differences.
  double strength = 1;
  std::int64_t step = 1;

  std::int64_t cells() const { return (length + step - 1) / step; }
  double width(std::int64_t cell) const;
  double centre(std::int64_t cell) const;

  /// Toward the cell or the wall below (side 0) or above (side 1). See kernel::grid::links.
  double link(std::int64_t cell, int side) const;
  /// The share of this cell in the linear interpolation at a position.
  double weight(std::int64_t cell, double position) const;

 private:
  /// From the centre to the next, or to where a wall makes the solution zero. It may be infinite.
  double reach(std::int64_t cell, int side) const;
};

using grid_axes = std::array<grid_axis, 3>;

inline std::int64_t cells_of(const grid_axes& axes) {
  return axes[0].cells() * axes[1].cells() * axes[2].cells();
}

/// The negative Laplacian, with each row divided by its cell's volume.
ingot::sparse::matrix laplacian_of(const grid_axes& axes, device where);

}  // namespace ingot::detail::amg
