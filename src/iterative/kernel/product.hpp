#pragma once

#include "iterative/kernel/numbers.hpp"
#include "sparse/kernel/product_rows.hpp"

namespace ingot::kernel::krylov {

/// The finish y = a x, whose total is the inner product of w and y.
template <class X>
struct product_and_inner {
  static constexpr const char* source = "iterative/kernel/product.hpp";
  const X* w;
  X* y;

  INGOT_FN wide<X> operator()(i64 row, X sum) const {
    const X other = load<X>(w + row);
    store(y + row, sum);
    return inner(other, sum);
  }
};

}  // namespace ingot::kernel::krylov
