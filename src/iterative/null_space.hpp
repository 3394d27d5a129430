#pragma once

#include <memory>
#include <vector>

#include "iterative/linear_map.hpp"

namespace ingot::detail::iterative {

/// An orthonormal basis of vectors that a matrix maps to zero.
class null_space {
 public:
  null_space() = default;
  /// From a vector or columns, which it checks.
  null_space(const char* operation, const linear_map& a, const array& given, dtype type, bool is_hermitian);

  bool empty() const { return basis_.empty(); }
  /// Whether the matrix's adjoint is known to map them to zero too, so that no a x has a part in the space.
  bool is_two_sided() const { return is_two_sided_; }

  /// What is left of x without its part in the space. It may be pending.
  array removed_from(array x) const;

  /// The preconditioner that neither sees nor adds anything in the space.
  std::shared_ptr<const linear_map> around(std::shared_ptr<const linear_map> preconditioner) const;

 private:
  std::vector<array> basis_;
  bool is_two_sided_ = false;
};

}  // namespace ingot::detail::iterative
