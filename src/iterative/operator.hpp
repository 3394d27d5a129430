#pragma once

#include "core/fail.hpp"
#include "ingot/sparse/operator.hpp"
#include "iterative/linear_map.hpp"
#include "sparse/csr.hpp"

// What the operators and the solvers share.
namespace ingot::detail::iterative {

/// The solvers look for this one, to fuse their own work into its product.
class matrix_map final : public linear_map {
 public:
  explicit matrix_map(const sparse::csr& values)
      : linear_map(values.rows(), values.cols(), values.type(), values.where()), a(values) {}

  array apply(const array& x) const override;
  bool keeps_symmetry() const override;

  const sparse::csr a;
};

/// Null unless it is a sparse matrix.
inline const sparse::csr* matrix_behind(const linear_map& map) {
  const auto* held = dynamic_cast<const matrix_map*>(&map);
  return held == nullptr ? nullptr : &held->a;
}

inline const linear_map& map_of(const char* operation, const ingot::sparse::linear_operator& handle) {
  if (handle.map() == nullptr) fail<value_error>(operation, "the handle holds no operator");
  return *handle.map();
}

inline void require_square(const char* operation, const dims& shape) {
  if (shape[0] != shape[1]) fail<shape_error>(operation, "shape {} is not square", shape);
}

/// x must be a vector or columns that the map can be applied to.
void require_columns(const char* operation, const char* name, const linear_map& map, const array& x);

/// A vector is its own only column.
inline std::int64_t column_count(const array& x) { return x.ndim() == 1 ? 1 : x.shape(1); }
inline array column_of(const array& x, std::int64_t column) {
  return x.ndim() == 1 ? x : array(x(slice(), column));
}

/// The 2-norm, which does not overflow on the way. It waits for the device.
double norm_of(const array& x);

/// The power of 2 that brings this norm between 1/2 and 1, or as near as the type's range allows.
double unit_scale(double norm, dtype type);

}  // namespace ingot::detail::iterative
