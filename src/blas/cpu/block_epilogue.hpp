#pragma once

#include "blas/cpu/block.hpp"
#include "blas/product_call.hpp"

namespace ingot::detail::host {

/// A product's epilogue on blocks of sums that are still in cache, by the kernels of element-wise work.
class block_epilogue {
 public:
  explicit block_epilogue(const product_call& call);

  bool does_nothing() const { return alpha_is_one_ && beta_is_zero_ && finish_.is_linear(); }
  bool ignores_sums() const { return alpha_is_zero_; }

  /// Changes dense sums, of the accumulator's type, into the values for c. It overwrites both buffers.
  void apply(const block& sums, const block& c, const block& bias, void* buffer, void* spare) const;

 private:
  const kernel::blas::epilogue& finish_;
  bool alpha_is_zero_;
  bool alpha_is_one_;
  bool beta_is_zero_;
};

}  // namespace ingot::detail::host
