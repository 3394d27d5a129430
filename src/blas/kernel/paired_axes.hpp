#pragma once

#include "fusion/kernel/base.hpp"

// For a loop that is usually short, whose copies would only cost a GPU registers and time to compile.
#ifdef __CUDACC__
#define INGOT_ROLLED _Pragma("unroll 1")
#else
#define INGOT_ROLLED
#endif

namespace ingot::kernel::blas {

/// Axes that two arrays share, the fastest first. There is at least one.
struct paired_axes {
  struct axis {
    i64 length;
    i64 strides[2];
  };

  int rank;
  axis axes[32];

  /// How far into each array an index lies.
  INGOT_FN pack<i64, 2> offsets(i64 index) const {
    pack<i64, 2> result = {};
    INGOT_ROLLED
    for (int i = 0; i < rank; ++i) {
      const i64 rest = i + 1 < rank ? index / axes[i].length : 0;
      const i64 place = index - rest * axes[i].length;
      result.at[0] += place * axes[i].strides[0];
      result.at[1] += place * axes[i].strides[1];
      index = rest;
    }
    return result;
  }
};

}  // namespace ingot::kernel::blas
