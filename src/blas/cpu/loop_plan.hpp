#pragma once

#include "blas/cpu/block_kernels.hpp"
#include "blas/product_call.hpp"

namespace ingot::detail::host {

/// How the CPU's own loops go through a product. It does not depend on the number of threads.
struct loop_plan {
  /// The type in which the kernel multiplies and adds.
  dtype type;
  product_kernel multiply;
  /// Whether the kernel runs along the inner axis.
  bool dots;
  /// The most of c that one task finishes.
  block_axes task;
  /// The most of the inner axis, and of b's columns, that the kernel is given at once.
  std::int64_t depth;
  std::int64_t strip;
  /// Whether the kernel reads dense copies, in its own type.
  bool gathers_a;
  bool gathers_b;
  /// The tasks that are worth a thread.
  std::int64_t grain;
};

/// It may turn the call into c' = b' a', and exchange its batch axes.
loop_plan plan_loops(product_call& call);

}  // namespace ingot::detail::host
