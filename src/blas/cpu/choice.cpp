#include "blas/product.hpp"
#include "core/fail.hpp"

namespace ingot::detail {

void multiply_on_cpu(const product& work, const product_call& call) {
  if (!multiply_by_library(work, call))
    fail<type_error>(work.operation, "the CPU cannot multiply {}", call.input);
}

}  // namespace ingot::detail
