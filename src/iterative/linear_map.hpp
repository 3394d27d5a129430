#pragma once

#include <cstdint>

#include "ingot/array.hpp"

namespace ingot::detail::iterative {

/// What stands behind a sparse::linear_operator. It never changes, so threads may share it.
class INGOT_API linear_map {
 public:
  linear_map(std::int64_t row_count, std::int64_t column_count, dtype element_type, device location)
      : rows(row_count), cols(column_count), type(element_type), where(location) {}
  linear_map(const linear_map&) = delete;
  linear_map& operator=(const linear_map&) = delete;
  virtual ~linear_map() = default;

  /// Takes a contiguous vector on `where`, whose type `type` promotes to, and returns a new one of that type,
  /// which may be pending. The solvers keep x's norm between about 1e-20 and 1, so that single precision can
  /// hold it.
  virtual array apply(const array& x) const = 0;

  /// False if it depends on x in a way that is not linear, which only the flexible methods allow.
  virtual bool is_linear() const { return true; }
  /// False if it is known not to be Hermitian even when its matrix is, which CG and MINRES do not allow.
  virtual bool keeps_symmetry() const { return true; }
  /// What it took to make, for the report.
  virtual double setup_seconds() const { return 0; }

  const std::int64_t rows;
  const std::int64_t cols;
  const dtype type;
  const device where;
};

}  // namespace ingot::detail::iterative
