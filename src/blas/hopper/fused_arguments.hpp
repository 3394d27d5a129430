#pragma once

#include "blas/hopper/arguments.hpp"

// The product of 16- or 64-bit floats with its whole epilogue, as its host and device code both see it.
//
// The copy engine brings a and b to shared memory in square boxes, whose rows are `run_bytes` long and lie
// the way that the operand's memory runs. A stage is one box deep.
namespace ingot::kernel::hopper {

inline constexpr int run_bytes = 128;
/// Of addresses and strides that the copy engine takes.
inline constexpr int copy_alignment = 16;

constexpr int fused_tile_columns(int element_bytes) { return element_bytes == 2 ? 256 : 128; }

enum class element : u8 { float16, bfloat16, float32, float64 };

constexpr int bytes_of(element type) {
  return type == element::float64 ? 8 : type == element::float32 ? 4 : 2;
}

/// The rows of a, or the columns of b.
struct operand_lines {
  /// Whether neighbours in memory lie along the inner axis.
  bool along_depth;
  /// In bytes, along the other axis.
  i64 pitch;
};

struct fused_product : tiled_product {
  element input;
  element output;
  operand_lines a_lines;
  operand_lines b_lines;
};

}  // namespace ingot::kernel::hopper
