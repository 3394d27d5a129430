#pragma once

#include <cstdint>
#include <string>

#include "ingot/dtype.hpp"
#include "ingot/export.hpp"

namespace ingot::detail::sparse::spgemm {

enum class gpu_kernel : std::uint8_t {
  count_by_merging,
  count_by_hashing,
  columns_by_bitmap,
  fill_by_merging,
  fill_small_tables,
  fill_large_tables,
  fill_pieces,
};

/// A test can compile it with no GPU.
INGOT_API std::string source_of(gpu_kernel which, dtype index, dtype type);

}  // namespace ingot::detail::sparse::spgemm
