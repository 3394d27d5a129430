#include <bit>

#include "blas/cpu/block_epilogue.hpp"
#include "blas/cpu/loops.hpp"
#include "blas/product.hpp"

namespace ingot::detail {
namespace {

using kernel::i64;

/// Into how many parts to cut a long inner axis, where c is too small to share among threads. It depends on
/// the shape alone.
i64 parts_for(const product_call& call) {
  constexpr i64 enough_items = 64;
  constexpr i64 least_part_elements = 1 << 16;
  const i64 depth =
      std::max({i64{1024}, 8 * std::max(call.m, call.n), least_part_elements / (call.m + call.n)});
  return static_cast<i64>(
      std::bit_floor(static_cast<kernel::u64>(std::min(call.k / depth, enough_items / call.items()))));
}

/// gemm packs its operands, which pays only where each element is used often. gemv has a cost for each call.
bool suits_library(const product_call& call) {
  constexpr i64 small_side = 128;
  constexpr i64 thin_side = 16;
  if (call.input < float32 || std::max({call.m, call.n, call.k}) <= small_side) return false;
  const auto [shorter, longer] = std::minmax(call.m, call.n);
  if (shorter == 1)
    return std::min(longer, call.k) > thin_side || (is_complex(call.input) && call.k > small_side);
  // After short sums, going over a block again for the epilogue costs more than gemm saves.
  if (!call.finish.is_linear() && call.k <= 2 * small_side) return false;
  return std::min(shorter, call.k) > thin_side;
}

}  // namespace

void multiply_on_cpu(const product& work, const product_call& call) {
  if (call.method.split_k == 0) {
    if (const i64 parts = parts_for(call); parts > 1) return multiply_in_parts(work, parts);
  }
  // Not every kernel of OpenBLAS leaves a and b unread when alpha is 0.
  if (suits_library(call) && !host::block_epilogue(call).ignores_sums() && multiply_by_library(work, call))
    return;
  host::multiply_by_loops(call);
}

}  // namespace ingot::detail
