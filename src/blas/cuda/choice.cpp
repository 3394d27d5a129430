#include "blas/cuda/tiled.hpp"
#include "blas/product.hpp"

namespace ingot::detail {

void multiply_on_gpu(const product& work, const product_call& call) {
  if (!multiply_by_library(work, call)) multiply_tiled(call);
}

}  // namespace ingot::detail
