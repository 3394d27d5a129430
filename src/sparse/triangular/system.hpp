#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "ingot/sparse/triangular.hpp"
#include "sparse/csr.hpp"

namespace ingot::detail::sparse {

struct triangle_schedule;

/// One triangle of a square matrix, laid out for solving. It holds all that it needs.
class INGOT_API triangular_system {
 public:
  /// It waits for the device, and throws if a diagonal entry that counts is zero or missing.
  triangular_system(std::string_view operation, const csr& a,
                    ingot::sparse::solve_triangular_options options);

  /// For a vector or a matrix of any strides, which has been checked.
  array solve(const array& b) const;

 private:
  /// Null if there are no rows.
  std::shared_ptr<const triangle_schedule> schedule_;
  array values_;
  std::optional<array> diagonal_;
};

/// Where a kernel notes, with an atomic minimum, the first row that it could not use.
class first_bad_row {
 public:
  explicit first_bad_row(device where);

  const array& place() const { return row_; }
  /// It waits for the device.
  std::optional<std::int64_t> get() const;

 private:
  array row_;
};

void check_square(std::string_view operation, const dims& shape);
void check_right_side(std::string_view operation, const csr& a, const array& b);

}  // namespace ingot::detail::sparse
