#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "ingot/dtype.hpp"
#include "ingot/export.hpp"

// simd/products.cpp is compiled once for each instruction set.
namespace ingot::detail::sparse {

struct cpu_product_kernels {
  /// The sums of a sliced_matrix's rows from `first` to `end`, and on to the end of that slice.
  void (*sum_slices)(const void* matrix, const void* x, std::int64_t first, std::int64_t end, void* sums);
  /// Runs one tile of a columns_problem with 32-bit or 64-bit indices.
  void (*multiply_tile[2])(const void* problem, std::int64_t tile);
};

INGOT_API cpu_product_kernels cpu_products(dtype matrix, dtype vector);

INGOT_FOR_EACH_CPU(cpu_product_kernels find_products(dtype matrix, dtype vector);)

}  // namespace ingot::detail::sparse
