#pragma once

#include <memory>
#include <optional>

#include "parallel/step.hpp"
#include "sparse/csr.hpp"
#include "sparse/kernel/product_slices.hpp"
#include "sparse/kernel/product_tiles.hpp"

namespace ingot::detail::sparse {

/// The part of a sliced layout that depends on the pattern alone. See kernel/product_slices.hpp.
struct slice_index {
  array starts;
  array slots;
  array offsets;
  int run;
  /// The tiles that hold the rows too long for a slice.
  array long_tiles;
};

/// How a matrix is multiplied. It holds what it needs, so that clear_caches() does not change it.
struct product_plan {
  std::shared_ptr<const pattern> places;
  array values;
  array tile_starts;
  bool may_have_long_rows;
  /// Absent where they would gain nothing, or until the matrix has been used enough.
  std::optional<slice_index> slices{};
  array sliced_values{};

  std::int64_t tiles() const { return tile_starts.shape(0) - 1; }

  template <class I>
  kernel::spmv::tiled_rows<I> tiled(step& call) const {
    return {call.read<I>(places->offsets), call.read<I>(places->columns),
            call.read<kernel::spmv::tile_start<I>>(tile_starts), places->rows, tiles()};
  }

  template <class V>
  kernel::spmv::sliced_matrix<V> sliced(step& call) const {
    return {call.read<kernel::spmv::slice_size>(slices->starts),
            call.read<kernel::spmv::slot>(slices->slots),
            call.read<kernel::u16>(slices->offsets),
            call.read<V>(sliced_values),
            may_have_long_rows ? call.read<kernel::i32>(places->offsets) : nullptr,
            places->rows,
            places->cols,
            slices->run};
  }
};

/// The best plan that there is so far. It never waits for the device.
INGOT_API std::shared_ptr<const product_plan> present_plan(const csr& a);
/// The fastest plan, made now if need be, which waits for the device.
INGOT_API std::shared_ptr<const product_plan> prepared_plan(const csr& a);
/// Counts a product with a vector, and gives the fastest plan once there have been enough to pay for it.
INGOT_API std::shared_ptr<const product_plan> plan_for_product(const csr& a);

/// How many threads run a body that takes a slice or a tile as a team.
inline std::int64_t team_threads(device where, std::int64_t teams) {
  return where.is_gpu() ? teams * kernel::spmv::warp_size : teams;
}

}  // namespace ingot::detail::sparse
