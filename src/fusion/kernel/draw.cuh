#pragma once

#include "fusion/kernel/access.cuh"
#include "fusion/kernel/philox.hpp"

namespace ingot::kernel {

/// The random draws at a group's indices. A packed group covers whole blocks, and wastes none.
template <class T, reach How, int Width>
INGOT_FN pack<T, Width> draw(const philox_stream& stream, const pack<i64, Width>& index) {
  constexpr int per_block = draws_per_block<T>;
  if constexpr (How == reach::packed && Width % per_block == 0) {
    pack<pack<T, per_block>, Width / per_block> blocks;
    INGOT_UNROLL
    for (int i = 0; i < Width / per_block; ++i) {
      blocks.at[i] = draw_block<T>(stream, static_cast<u64>(index.at[0]) / per_block + i);
    }
    return bit_cast<pack<T, Width>>(blocks);
  }
  pack<T, Width> values;
  INGOT_UNROLL
  for (int i = 0; i < Width; ++i) values.at[i] = draw_one<T>(stream, index.at[i]);
  return values;
}

}  // namespace ingot::kernel
