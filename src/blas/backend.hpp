#pragma once

#include <cstdint>

#include "core/module.hpp"
#include "core/queue.hpp"
#include "ingot/dtype.hpp"

namespace ingot::detail {

/// An input of a product, as BLAS sees it.
struct gemm_operand {
  const void* first;
  /// Row-major with this leading dimension, or column-major if `transposed`.
  std::int64_t leading;
  bool transposed;
  /// Elements from one matrix of the batch to the next.
  std::int64_t batch_stride;
};

/// c = a b for each of a batch, where c is contiguous and row-major, a is m x k and b is k x n. None is 0.
struct gemm_call {
  dtype type;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  std::int64_t batch;
  gemm_operand a;
  gemm_operand b;
  void* c;
};

class INGOT_API blas_backend : public backend {
 public:
  virtual void gemm(queue& stream, const gemm_call& call) = 0;
};

}  // namespace ingot::detail
