#pragma once

#include "blas/kernel/product.hpp"

// The float32 product on Hopper's tensor cores, as its host and device code both see it.
//
// Each operand is the sum of a few 16-bit terms, and the products of those terms that matter are added up.
// A complex product is a real one of twice the depth and width: a's elements lie as [re im], and each of b's
// becomes [re im; -im re]. All lengths here count real numbers unless they are the product's own.
namespace ingot::kernel::hopper {

inline constexpr int tile_rows = 128;
/// The width of one tensor-core instruction. A tile is one or two panels wide.
inline constexpr int panel_columns = 128;
/// The tensor cores truncate as they add, so they sum only this far before the plain cores take over.
inline constexpr int stage_depth = 32;
/// One term of one panel of b, for one stage.
inline constexpr int term_bytes = panel_columns * stage_depth * 2;

/// The part of c that one mark stands for, in the product's own elements.
inline constexpr int cell_rows = 64;
inline constexpr int cell_columns = 128;

/// A product as tiles of c, each summed in stages along the inner axis.
struct tiled_product : blas::product {
  int row_tiles;
  int column_tiles;
  int stages;

  INGOT_SHARED_FN u32 tiles() const {
    return static_cast<u32>(batch[0] * batch[1]) * row_tiles * column_tiles;
  }
};

struct split_product : tiled_product {
  bool is_complex;
  /// 3 of bfloat16, which hold a float32 exactly, or 2 of float16.
  int terms;
  /// Of a tile. Always 2 if complex.
  int panels;
  /// For three terms: whether what is rounded off between stages is carried on, which takes an eighth longer.
  bool carries;
  /// b's terms, in the order in which shared memory wants them: [item][column tile][stage][panel][term].
  /// Its batch strides count bytes, and are 0 where b's are.
  blas::matrices packed;
  /// For two terms: the largest magnitude in each row of a and each column of b, as float32.
  blas::matrices row_peaks;
  blas::matrices column_peaks;
  /// [item][cell row][cell column]. A cell with a sum that is not finite is marked 1, and left unwritten.
  u8* marks;
};

}  // namespace ingot::kernel::hopper
