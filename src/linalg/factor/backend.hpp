#pragma once

#include "ingot/array.hpp"

namespace ingot::detail::dense {

/// Each call works in place on matrices with one batch axis, which are not empty, and writes LAPACK's int32
/// `info` for each.
class factor_backend {
 public:
  /// The matrices are column-major. `exchanges` gets min(m, n) row numbers for each, counted from 1: int32
  /// on the CPU, and int64 on a GPU, where an empty one asks for no pivoting.
  virtual void getrf(const array& a, const array& exchanges, const array& info) = 0;
  /// The lower triangles of matrices that are row-major or column-major.
  virtual void potrf(const array& a, const array& info) = 0;

 protected:
  ~factor_backend() = default;
};

/// Each is in its own module.
factor_backend& lapack_factors();
factor_backend& cusolver_factors();

}  // namespace ingot::detail::dense
