#pragma once

#include "blas/product.hpp"

namespace ingot::detail {

class hopper_backend;

/// Null if they are not built, or do not run on this GPU.
hopper_backend* split_kernels_for(device gpu);

/// That kernel keeps every multiprocessor until it ends. While this lives, this thread's products leave so
/// many to another stream.
class spared_multiprocessors {
 public:
  explicit spared_multiprocessors(int count);
  spared_multiprocessors(const spared_multiprocessors&) = delete;
  spared_multiprocessors& operator=(const spared_multiprocessors&) = delete;
  ~spared_multiprocessors();

 private:
  int previous_;
};

/// Runs a float32 or complex64 product on Hopper's tensor cores, if it is quicker there or they were asked
/// for.
bool try_split_product(const product& work, const product_call& call);

}  // namespace ingot::detail
