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

  /// For sums to which alpha and beta have been applied.
  void skip_scaling() {
    alpha_is_zero_ = false;
    alpha_is_one_ = beta_is_zero_ = true;
  }

  /// From dense sums, of the accumulator's type, the values for c: where the sums were, or in `buffer`. It
  /// overwrites `spare` if c has another type.
  block apply(const block& sums, const block& c, const block& bias, void* buffer, void* spare) const;

 private:
  const kernel::blas::epilogue& finish_;
  bool alpha_is_zero_;
  bool alpha_is_one_;
  bool beta_is_zero_;
};

/// Applies what follows alpha and beta to a rectangle of c, which has the sums' type.
INGOT_API void finish_in_place(const product_call& call, const corner& first, std::int64_t rows,
                               std::int64_t columns);

}  // namespace ingot::detail::host
