#pragma once

#include <cutlass/arch/barrier.h>
#include <cutlass/arch/grid_dependency_control.h>
#include <cutlass/arch/reg_reconfig.h>

#include <cute/atom/mma_atom.hpp>
#include <cute/tensor.hpp>
#include <cutlass/pipeline/sm90_pipeline.hpp>

#include "blas/hopper/store.cuh"

// One block on each multiprocessor goes through the tiles of c. One warp group loads: b's packed terms in
// bulk, and a as it is. Two multiply, 64 rows each: they split a in registers, where the tensor cores read
// it. While one of them splits and adds, the other keeps the tensor cores busy.
namespace ingot::kernel::hopper {

inline constexpr int multiplying_threads = 2 * group_threads;

template <class Terms, int Panels>
struct shared_memory {
  static constexpr int b_bytes = Panels * Terms::count * term_bytes;
  static constexpr int slots = 226 * 1024 / (b_bytes + sizeof(strip));
  using cursor = cutlass::PipelineState<slots>;

  alignas(1024) u8 b[slots][b_bytes];
  strip a[slots];
  u64 filled[slots];
  u64 emptied[slots];
};

using barrier = cutlass::arch::ClusterTransactionBarrier;

template <class Shared>
INGOT_FN void load_tiles(const split_product& work, u32 tiles, Shared& shared, u32 thread) {
  const real_view view(work.a.row_stride, work.a.column_stride, work.is_complex);
  typename Shared::cursor slot(0, /*phase=*/1, 0);
  for (u32 index = blockIdx.x; index < tiles; index += gridDim.x) {
    const tile at = tile_at(work, index);
    const i64 first_row = i64{at.row} * tile_rows;
    const int rows = left_of(work.m, first_row, tile_rows);
    const f32* a = first_of(work.a, at.outer, at.inner, work.is_complex) + view.offset(first_row, 0);
    const u8* b = work.packed.item<u8>(at.outer, at.inner) + i64{at.column} * work.stages * Shared::b_bytes;
    for (int stage = 0; stage < work.stages; ++stage, ++slot) {
      u64* filled = &shared.filled[slot.index()];
      barrier::wait(&shared.emptied[slot.index()], slot.phase());
      if (thread == 0) {
        barrier::arrive_and_expect_tx(filled, Shared::b_bytes);
        cute::SM90_BULK_COPY_G2S::copy(b, filled, shared.b[slot.index()], Shared::b_bytes);
      }
      const int depth = left_of(work.k << work.is_complex, i64{stage} * stage_depth, stage_depth);
      start_copy(shared.a[slot.index()], a, view, rows, depth, thread);
      cutlass::arch::cpasync_barrier_arrive_noinc(filled);

      a += view.offset(0, stage_depth);
      b += Shared::b_bytes;
    }
    prefetch_c(work, tile_at(work, index), thread);
  }
  cutlass::arch::cp_async_fence();
  cutlass::arch::cp_async_wait<0>();
}

template <class Terms>
using instruction = choose<same<Terms, three_terms>,
                           cute::SM90_64x128x16_F32BF16BF16_RS<cute::GMMA::Major::K, cute::GMMA::Major::K>,
                           cute::SM90_64x128x16_F32F16F16_RS<cute::GMMA::Major::K, cute::GMMA::Major::K>>;

/// A thread's part of one stage of a: 4 registers for each instruction of each term.
template <class Terms>
struct fragments {
  u32 words[Terms::count][2][4];

  INGOT_FN fragments(const strip& a, const f32 (&scales)[2], u32 thread) {
    INGOT_UNROLL
    for (int half = 0; half < 2; ++half) {
      INGOT_UNROLL
      for (int row = 0; row < 2; ++row) {
        const auto x =
            *reinterpret_cast<const float4*>(&a[row_of(thread) + 8 * row][thread % 4 * 8 + 4 * half]);
        split<Terms>({x.x, x.y}, scales[row], [&](int term, u32 pair) { words[term][half][row] = pair; });
        split<Terms>({x.z, x.w}, scales[row], [&](int term, u32 pair) { words[term][half][2 + row] = pair; });
      }
    }
  }
};

/// Starts the tensor cores on one stage of one panel, from 0 unless they `add` to the sums. The least
/// products go first, while the sum is too small to lose anything that matters. Those below the last place of
/// a float32 are left out.
template <class Terms, class Sums>
INGOT_FN void start_products(fragments<Terms>& a, u8* panel, Sums& sums, bool add) {
  using namespace cute;
  auto mma = make_tiled_mma(instruction<Terms>{});
  using element = typename decltype(mma)::ValTypeB;
  const auto layout = tile_to_shape(GMMA::Layout_K_SW64_Atom<element>{},
                                    Shape<Int<panel_columns>, Int<stage_depth>, Int<Terms::count>>{});
  const auto slice = mma.get_slice(0);
  const auto b = slice.make_fragment_B(
      slice.partition_B(make_tensor(make_smem_ptr(reinterpret_cast<element*>(panel)), layout)));

  mma.accumulate_ = add ? GMMA::ScaleOut::One : GMMA::ScaleOut::Zero;
  warpgroup_fence_operand(sums);
  warpgroup_arrive();
  INGOT_UNROLL
  for (int order = Terms::count - 1; order >= 0; --order) {
    INGOT_UNROLL
    for (int of_a = order; of_a >= 0; --of_a) {
      INGOT_UNROLL
      for (int half = 0; half < 2; ++half) {
        mma.call(sums, make_tensor(make_rmem_ptr(a.words[of_a][half]), Int<4>{}), b(_, 0, half, order - of_a),
                 sums);
        mma.accumulate_ = GMMA::ScaleOut::One;
      }
    }
  }
  warpgroup_commit_batch();
}

/// Moves a stage's sums to the totals. To `carry` is to leave in the sums what those additions round off.
template <class Sums>
INGOT_FN void add_to_totals(f32* totals, Sums& sums, bool carry) {
  INGOT_UNROLL
  for (int i = 0; i < cute::size(sums); ++i) {
    const f32 kept = carry ? totals[i] + sums(i) - totals[i] : sums(i);
    totals[i] += kept;
    if (carry) sums(i) -= kept;
    if (carry) cute::warpgroup_fence_operand(sums(i));
    // Keeps the additions here, so that the next panel's sums can have the same registers.
    cute::warpgroup_fence_operand(totals[i]);
  }
}

inline constexpr int sums_per_panel = 64;

/// The groups take turns to start their products, each at a barrier of its own.
using turn = cutlass::arch::NamedBarrier;

/// Adds up the stages of one tile. There are registers for one panel's sums only, so to carry them every
/// second stage takes the panels in reverse, and starts with the one that came last.
template <bool Carries, class Terms, int Panels>
INGOT_FN void sum_stages(int stages, shared_memory<Terms, Panels>& shared,
                         typename shared_memory<Terms, Panels>::cursor& slot, const f32 (&scales)[2],
                         f32* totals, u32 thread) {
  const int group = thread / group_threads;
  auto sums = cute::make_tensor<f32>(cute::Int<sums_per_panel>{});
  if (Carries) cute::clear(sums);
  const auto add_stage = [&](auto reversed) {
    barrier::wait(&shared.filled[slot.index()], slot.phase());
    fragments<Terms> a(shared.a[slot.index()], scales, thread);
    INGOT_UNROLL
    for (int i = 0; i < Panels; ++i) {
      const int panel = reversed ? Panels - 1 - i : i;
      auto fresh = cute::make_tensor<f32>(cute::Int<sums_per_panel>{});
      auto& these = Carries ? sums : fresh;
      turn::sync(multiplying_threads, group);
      start_products(a, shared.b[slot.index()] + panel * Terms::count * term_bytes, these, Carries && i == 0);
      turn::arrive(multiplying_threads, 1 - group);
      cute::warpgroup_wait<0>();
      cute::warpgroup_fence_operand(these);
      if (i == Panels - 1 && thread % 32 == 0) barrier::arrive(&shared.emptied[slot.index()]);
      add_to_totals(totals + panel * sums_per_panel, these, Carries && i == Panels - 1);
    }
    ++slot;
  };
#pragma unroll 1
  for (int stage = 0; stage < stages; ++stage) {
    add_stage(cute::false_type{});
    if (Carries && Panels > 1 && ++stage < stages) add_stage(cute::true_type{});
  }
}

template <class Terms, int Panels>
INGOT_FN void multiply_tiles(const split_product& work, u32 tiles, shared_memory<Terms, Panels>& shared,
                             u32 thread) {
  typename shared_memory<Terms, Panels>::cursor slot;
  if (thread / group_threads == 1) turn::arrive(multiplying_threads, 0);
  for (u32 index = blockIdx.x; index < tiles; index += gridDim.x) {
    f32 scales[2];
    INGOT_UNROLL
    for (int i = 0; i < 2; ++i) {
      const tile at = tile_at(work, index);
      const i64 row = i64{at.row} * tile_rows + row_of(thread) + 8 * i;
      scales[i] = power_of_two<f32>(exponent_of<Terms>(work.row_peaks, at.outer, at.inner, row, work.m));
    }
    f32 totals[Panels * sums_per_panel] = {};
    if (Terms::count == 3 && work.carries) {
      sum_stages<true>(work.stages, shared, slot, scales, totals, thread);
    } else {
      sum_stages<false>(work.stages, shared, slot, scales, totals, thread);
    }
    store_tile<Terms>(work, tile_at(work, index), totals, thread);
  }
}

template <class Terms, int Panels>
__global__ void __launch_bounds__(multiplying_threads + group_threads, 1)
    multiply_terms(const __grid_constant__ split_product work, u32 tiles) {
  using memory = shared_memory<Terms, Panels>;
  extern __shared__ __align__(1024) u8 bytes[];
  auto& shared = *reinterpret_cast<memory*>(bytes);
  if (threadIdx.x < memory::slots) {
    barrier::init(&shared.filled[threadIdx.x], group_threads + 1);
    barrier::init(&shared.emptied[threadIdx.x], multiplying_threads / 32);
    cutlass::arch::fence_barrier_init();
  }
  __syncthreads();
  cutlass::arch::wait_on_dependent_grids();
  if (threadIdx.x >= multiplying_threads) {
    cutlass::arch::warpgroup_reg_dealloc<40>();
    load_tiles(work, tiles, shared, threadIdx.x - multiplying_threads);
  } else {
    cutlass::arch::warpgroup_reg_alloc<232>();
    multiply_tiles(work, tiles, shared, threadIdx.x);
  }
}

}  // namespace ingot::kernel::hopper
