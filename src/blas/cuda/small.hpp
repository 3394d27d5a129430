#pragma once

#include <string>

#include "blas/product_call.hpp"

// Kernels that are compiled for the sizes and layouts of one long batch of small products.
namespace ingot::detail {

/// A matrix with so many rows or columns is long.
inline constexpr std::int64_t least_cut_rows = 1024;

/// Also takes a long matrix by a small one, as a batch of its pieces. False, with nothing done, if the items
/// are too large.
bool multiply_small(const product_call& call);

struct small_kernel {
  std::string source;
  int threads;
  /// Items to a block.
  int items;
};

/// For a call whose c lies along rows. Nothing if it has one item, or if one does not fit in shared memory.
INGOT_API std::optional<small_kernel> small_kernel_for(const product_call& call);

}  // namespace ingot::detail
