#pragma once

#include "blas/hopper/fused_arguments.hpp"
#include "core/module.hpp"
#include "core/queue.hpp"

namespace ingot::detail {

class INGOT_API hopper_backend : public backend {
 public:
  virtual bool runs_on(device gpu) = 0;
  /// Fills `packed` from b, and then multiplies, on so many multiprocessors.
  virtual void multiply(queue& stream, const kernel::hopper::split_product& work, int multiprocessors) = 0;
  virtual void multiply(queue& stream, const kernel::hopper::fused_product& work, int multiprocessors) = 0;
};

}  // namespace ingot::detail
