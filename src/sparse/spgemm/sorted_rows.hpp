#pragma once

#include <vector>

#include "sparse/spgemm/backend.hpp"

// The GPU's route for rows that one block cannot take. Their products are listed in global memory, sorted and
// added up, which spreads any row over the whole GPU in time that follows its products.
namespace ingot::detail::sparse::spgemm {

/// Rows that are sorted together.
struct row_batch {
  array rows;
  /// How many entries of a come before each row's.
  array term_starts;
  std::int64_t terms;
  std::int64_t products;
};

/// Few enough products in each to keep the scratch near the size of the operands.
std::vector<row_batch> batches_of(const problem& work, std::vector<kernel::spgemm::sorted_row> rows);

/// A batch's entries of c.
class batch_sums {
 public:
  /// If it is given c's sizes, it writes those of its rows.
  batch_sums(const problem& work, const row_batch& batch, const array* sizes = nullptr);

  std::int64_t entries() const { return keys_.size(); }
  void place(const problem& work, const parts& c, bool values_only) const;

 private:
  array rows_;
  array starts_;
  array keys_;
  array sums_;
};

}  // namespace ingot::detail::sparse::spgemm
