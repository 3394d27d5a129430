#include "amg/grid/axis.hpp"

#include <algorithm>
#include <cmath>

#include "ingot/creation.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "ingot/sparse/build.hpp"

namespace ingot::detail::amg {

using ingot::sparse::wall;

double grid_axis::width(std::int64_t cell) const {
  return static_cast<double>(std::min(step, length - cell * step));
}

double grid_axis::centre(std::int64_t cell) const {
  return static_cast<double>(cell * step) + width(cell) / 2;
}

double grid_axis::reach(std::int64_t cell, int side) const {
  const std::int64_t next = side == 0 ? cell - 1 : cell + 1;
  if (next >= 0 && next < cells()) return (width(cell) + width(next)) / 2;
  if (walls[side] == wall::neumann) return INFINITY;
  return width(cell) / 2 + (walls[side] == wall::dirichlet ? 0.5 : 0);
}

double grid_axis::link(std::int64_t cell, int side) const {
  return strength / (width(cell) * reach(cell, side));
}

double grid_axis::weight(std::int64_t cell, double position) const {
  if (cell < 0 || cell >= cells()) return 0;
  const double distance = position - centre(cell);
  return std::max(1 - std::abs(distance) / reach(cell, distance < 0 ? 0 : 1), 0.0);
}

ingot::sparse::matrix laplacian_of(const grid_axes& axes, device where) {
  using namespace ingot::sparse;
  std::optional<matrix> total;
  for (const grid_axis& axis : axes) {
    const std::int64_t n = axis.cells();
    std::vector<std::int64_t> offsets{0};
    std::vector<std::int64_t> columns;
    std::vector<double> values;
    for (std::int64_t cell = 0; cell < n; ++cell) {
      const double row[] = {-axis.link(cell, 0), axis.link(cell, 0) + axis.link(cell, 1),
                            -axis.link(cell, 1)};
      for (std::int64_t column = std::max<std::int64_t>(cell - 1, 0); column < std::min(cell + 2, n);
           ++column) {
        columns.push_back(column);
        values.push_back(row[column - cell + 1]);
      }
      offsets.push_back(std::ssize(columns));
    }
    const device_scope there(where);
    const matrix line = from_csr({n, n}, asarray(offsets), asarray(columns), asarray(values));
    total = total ? kron(*total, identity(n)) + kron(identity(total->rows()), line) : line;
  }
  return total.value();
}

}  // namespace ingot::detail::amg
