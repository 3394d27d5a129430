#pragma once

#include "sparse/kernel/product_rows.hpp"

namespace ingot::kernel::spmv {

/// The finish r = b - sum, whose total is the square of r's norm.
template <class X>
struct residual {
  static constexpr const char* source = "sparse/kernel/product_residual.hpp";
  const X* b;
  X* r;

  INGOT_FN decltype(op::real(X())) operator()(i64 row, X sum) const {
    const X left = op::subtract(load<X>(b + row), sum);
    store(r + row, left);
    return op::real(op::multiply(op::conj(left), left));
  }
};

}  // namespace ingot::kernel::spmv
