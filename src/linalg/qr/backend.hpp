#pragma once

#include "ingot/array.hpp"

namespace ingot::detail::dense {

class qr_backend {
 public:
  virtual ~qr_backend() = default;

  /// geqrf of each matrix, in place. a has one batch axis, is not empty, and is as column_major_copy() gives
  /// it; taus is contiguous. The caller reports the launch.
  virtual void factor(const array& a, const array& taus) = 0;
};

/// Each module defines its own.
qr_backend& qr_library();

}  // namespace ingot::detail::dense
