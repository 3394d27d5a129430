#pragma once

#include "blas/kernel/product.hpp"

namespace ingot::kernel::blas {

/// Tiles are counted along each row of tiles, then down, then from item to item.
struct tiled_arguments {
  product work;
  i64 tiles;
  /// If not null, a byte for each tile, which is 0 for those to leave alone.
  const u8* marks;
};

/// One block's share of a list of products.
struct listed_tile {
  u32 product;
  u32 tile;
};

struct listed_arguments {
  const product* products;
  const listed_tile* tiles;
};

}  // namespace ingot::kernel::blas
