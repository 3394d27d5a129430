#pragma once

#include "fusion/kernel/base.hpp"

namespace ingot::kernel::sparse {

/// A row of the Poisson matrix. Its offset has a closed form, so no pass counts the entries.
template <class Index, class Real>
struct poisson_row {
  static constexpr const char* source = "sparse/kernel/build_stencil.hpp";

  /// A grid of fewer axes has leading extents of 1.
  Index extents[3];
  Real centre;
  /// 2 for complex values.
  int parts;
  Index* offsets;
  Index* columns;
  Real* values;

  INGOT_FN void operator()(i64 i) const {
    const auto row = static_cast<Index>(i);
    const Index strides[3] = {extents[1] * extents[2], extents[2], 1};
    Index place[3];
    i64 at = i;
    INGOT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Index period = strides[axis] * extents[axis];
      const Index within = row % period;
      const Index links = period - strides[axis];
      place[axis] = within / strides[axis];
      at += 2 * i64{row / period} * links + (within < links ? within : links) +
            (within > strides[axis] ? within - strides[axis] : 0);
    }
    const auto add = [&](Index column, Real value) {
      columns[at] = column;
      values[at * parts] = value;
      if (parts == 2) values[at * parts + 1] = 0;
      ++at;
    };
    INGOT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (place[axis] > 0) add(row - strides[axis], -1);
    }
    add(row, centre);
    INGOT_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      if (place[axis] + 1 < extents[axis]) add(row + strides[axis], -1);
    }
    if (i == 0) offsets[0] = 0;
    offsets[i + 1] = static_cast<Index>(at);
  }
};

}  // namespace ingot::kernel::sparse
