#pragma once

#include "core/node.hpp"

namespace ingot::detail {

/// Sees through a pending conj(), or a view of one, for a routine that can conjugate as it reads.
/// While it lives, other threads' writes to the array beneath wait. So call address_for_write() on the
/// routine's outputs before making one: that also evaluates any conj() of them.
class conjugate_source {
 public:
  explicit conjugate_source(const array& x);
  conjugate_source(const conjugate_source&) = delete;
  conjugate_source& operator=(const conjugate_source&) = delete;
  ~conjugate_source();

  /// Of x's shape. x is these values, conjugated if conjugated().
  const array& values() const { return values_; }
  bool conjugated() const { return pinned_ != nullptr; }

 private:
  array values_;
  node* pinned_ = nullptr;
};

}  // namespace ingot::detail
