#pragma once

#include "blas/product.hpp"

// What the launches of Hopper's kernels share.
namespace ingot::detail {

class hopper_backend;

/// Null if they are not built, or do not run on this GPU.
hopper_backend* split_kernels_for(device gpu);

/// Those kernels keep every multiprocessor until they end. While this lives, this thread's products leave so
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

int usable_multiprocessors(device gpu);

/// The call's a, which lies in `values`, with two batch axes that have length 1 where it repeats.
array view_of_a(const product_call& call, const array& values);

/// A row-major array with two batch axes, and then one or two more.
kernel::blas::matrices rows_by_item(const array& x, const void* first);

}  // namespace ingot::detail
