#pragma once

#include "blas/kernel/small_triangular.hpp"

namespace ingot::kernel::blas {

/// trsm on a GPU in one launch, for a triangle whose right sides fit in registers.
struct medium_triangle {
  static constexpr int warps = 8;
  static constexpr int threads = 32 * warps;

  static constexpr int max_order(int element_bytes) { return 1024 / element_bytes; }

  int order;
  i64 blocks_across;
  small_triangular work;
};

}  // namespace ingot::kernel::blas
