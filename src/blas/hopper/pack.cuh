#pragma once

#include <cutlass/arch/grid_dependency_control.h>

#include <cute/swizzle.hpp>

#include "blas/hopper/strip.cuh"
#include "blas/hopper/terms.cuh"

// Splits b once, since every row of tiles needs it. It also reorders both axes, to suit the threads that will
// hold a and c. The tensor cores give thread t of four the places 2 t and 2 t + 1 of every eight, along the
// depth of a and the width of c. After this, those stand for 8 neighbours in a, and 4 in c.
namespace ingot::kernel::hopper {

/// The column of a panel that the tensor cores' column stands for.
INGOT_FN int column_at(int place) { return (place & ~15) + (place & 6) * 2 + (place & 8) / 4 + (place & 1); }

/// A block takes one strip of b: one panel if it is real, or two if it is complex.
template <class Terms>
__global__ void __launch_bounds__(group_threads) pack_terms(const __grid_constant__ split_product work) {
  __shared__ __align__(16) strip values;
  cutlass::arch::launch_dependent_grids();
  const int strips_in_tile = work.panels >> work.is_complex;
  const u32 strips = work.column_tiles * strips_in_tile;
  const u32 inners = work.distinct_along(work.b, 1);
  // Blocks that run together take neighbouring memory.
  const bool rows_run = llabs(work.b.column_stride) <= llabs(work.b.row_stride);
  const u32 item = blockIdx.x / (strips * work.stages);
  const u32 place = blockIdx.x % (strips * work.stages);
  const u32 strip_index = rows_run ? place % strips : place / work.stages;
  const u32 stage = rows_run ? place / strips : place % work.stages;
  const i64 outer = item / inners;
  const i64 inner = item % inners;

  const real_view view(work.b.column_stride, work.b.row_stride, work.is_complex);
  const i64 first_line = i64{strip_index} * tile_rows;
  const i64 first_depth = i64{stage} * stage_depth;
  start_copy(values, first_of(work.b, outer, inner, work.is_complex) + view.offset(first_line, first_depth),
             view, left_of(work.n, first_line, tile_rows),
             left_of(work.k << work.is_complex, first_depth, stage_depth), threadIdx.x);
  cutlass::arch::cp_async_fence();
  cutlass::arch::cp_async_wait<0>();
  __syncthreads();

  const i64 first_panel =
      (i64{strip_index / strips_in_tile} * work.stages + stage) * work.panels + strip_index % strips_in_tile;
  u8* packed = work.packed.item<u8>(outer, inner) + first_panel * Terms::count * term_bytes;
  const f32 sign_of_a = work.a.conjugated ? -1 : 1;
  const f32 sign_of_b = work.b.conjugated ? -1 : 1;
  constexpr int chunks = term_bytes / sizeof(uint4);
  for (int i = threadIdx.x; i < chunks << work.is_complex; i += group_threads) {
    const int panel = i / chunks;
    const int chunk = i % chunks;
    const int column = panel * panel_columns + column_at(chunk / 4);
    const int line = column >> work.is_complex;
    const f32 scale =
        power_of_two<f32>(exponent_of<Terms>(work.column_peaks, outer, inner, first_line + line, work.n));
    u32 words[Terms::count][4];
    INGOT_UNROLL
    for (int t = 0; t < 4; ++t) {
      float2 x = *reinterpret_cast<const float2*>(&values[line][8 * t + chunk % 4 * 2]);
      if (work.is_complex) {
        x.y *= sign_of_b;
        x = column % 2 == 0 ? float2{x.x, -sign_of_a * x.y} : float2{x.y, sign_of_a * x.x};
      }
      split<Terms>(x, scale, [&](int term, u32 both) { words[term][t] = both; });
    }
    INGOT_UNROLL
    for (int term = 0; term < Terms::count; ++term) {
      u8* to = packed + (panel * Terms::count + term) * term_bytes + cute::Swizzle<2, 4, 3>{}(chunk * 16);
      *reinterpret_cast<uint4*>(to) = {words[term][0], words[term][1], words[term][2], words[term][3]};
    }
  }
}

}  // namespace ingot::kernel::hopper
