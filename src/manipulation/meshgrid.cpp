#include <vector>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"
#include "manipulation/parts.hpp"

namespace ingot {

std::vector<array> meshgrid(const std::vector<array>& coordinates, indexing order) {
  if (coordinates.empty()) return {};
  if (std::ssize(coordinates) > max_rank) {
    detail::fail<shape_error>("meshgrid", "{} arrays would make over {} axes", coordinates.size(), max_rank);
  }
  detail::common_device("meshgrid", coordinates);
  const int rank = static_cast<int>(coordinates.size());
  const auto axis_of = [&](int input) {
    return order == indexing::xy && rank > 1 && input < 2 ? 1 - input : input;
  };

  dims shape = dims::filled(rank, 1);
  for (int input = 0; input < rank; ++input) {
    if (coordinates[input].ndim() != 1) {
      detail::fail<shape_error>("meshgrid", "array {} has shape {}, but must have one axis", input,
                                coordinates[input].shape());
    }
    shape[axis_of(input)] = coordinates[input].size();
  }

  std::vector<array> grids;
  for (int input = 0; input < rank; ++input) {
    const array& values = coordinates[input];
    detail::checked_size("meshgrid", shape, values.dtype());
    dims line = dims::filled(rank, 1);
    line[axis_of(input)] = values.size();
    grids.push_back(broadcast_to(reshape(values, line), shape).copy());
  }
  return grids;
}

}  // namespace ingot
