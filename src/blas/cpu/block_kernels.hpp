#pragma once

#include "blas/cpu/block.hpp"
#include "core/dispatch.hpp"

// The inner loops of the CPU's own products. simd/products.cpp is compiled once for each instruction set.
namespace ingot::detail::host {

/// c = a b, or c += a b, for blocks of one type.
struct block_product {
  block a;
  block b;
  block c;
  bool adds;
  bool conjugate_a;
  bool conjugate_b;
};

using product_kernel = void (*)(const block_product& work);

struct product_kernels {
  /// With vectors along the rows of b and c, which must be contiguous.
  product_kernel by_rows;
  /// The elements in the widest of those vectors. Two of them cover a strip of columns.
  int row_lanes;
  /// With vectors along the inner axis, which must be contiguous in a and b. Null for complex types.
  product_kernel by_dots;
  int dot_lanes;
};

// The type is a 32- or 64-bit float or complex, or an integer of 16 bits or more.
INGOT_FOR_EACH_CPU(product_kernels find_product(dtype type);)

}  // namespace ingot::detail::host
