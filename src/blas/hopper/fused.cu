#include <cuda.h>
#include <cutlass/arch/reg_reconfig.h>

#include <algorithm>
#include <cute/arch/copy_sm90_tma.hpp>

#include "blas/hopper/fused_sums.cuh"
#include "blas/hopper/launch.hpp"

// One block on each multiprocessor goes through the tiles of c. One thread keeps the copy engine going, so
// the first stages of a tile arrive during the epilogue of the one before.
namespace ingot::kernel::hopper {
namespace {

constexpr int summing_threads = 32 * summing_warps;

struct operand_maps {
  CUtensorMap a;
  CUtensorMap b;
};

template <class Ring>
INGOT_FN void load_stages(const fused_product& work, const operand_maps& maps, Ring& shared) {
  typename Ring::cursor slot(0, /*phase=*/1, 0);
  for (u32 index = blockIdx.x; index < work.tiles(); index += gridDim.x) {
    const tile at = tile_at(work, index);
    for (int stage = 0; stage < work.stages; ++stage, ++slot) {
      u64* filled = &shared.filled[slot.index()];
      Ring::barrier::wait(&shared.emptied[slot.index()], slot.phase());
      Ring::barrier::arrive_and_expect_tx(filled, Ring::stage_bytes);
      u8* to = shared.stages[slot.index()];
      const auto load = [&](const CUtensorMap& map, const blas::matrices& x, bool along_depth, u32 tile_index,
                            int lines) {
        const int depth = stage * Ring::side;
#pragma unroll 2
        for (int i = 0; i < lines; i += Ring::side, to += Ring::side * run_bytes) {
          const int line = tile_index * lines + i;
          cute::SM90_TMA_LOAD_4D::copy(&map, filled, static_cast<u64>(cute::TMA::CacheHintSm90::EVICT_NORMAL),
                                       to, along_depth ? depth : line, along_depth ? line : depth,
                                       x.batch_strides[1] != 0 ? at.inner : 0,
                                       x.batch_strides[0] != 0 ? at.outer : 0);
        }
      };
      load(maps.a, work.a, work.a_lines.along_depth, at.row, tile_rows);
      load(maps.b, work.b, work.b_lines.along_depth, at.column, Ring::columns);
    }
  }
}

template <class Sums>
__global__ void __launch_bounds__(summing_threads + group_threads, 1)
    multiply_and_finish(const __grid_constant__ fused_product work,
                        const __grid_constant__ operand_maps maps) {
  using ring = typename Sums::ring;
  extern __shared__ __align__(1024) u8 bytes[];
  auto& shared = *reinterpret_cast<ring*>(bytes);
  if (threadIdx.x < ring::slots) {
    ring::barrier::init(&shared.filled[threadIdx.x], 1);
    ring::barrier::init(&shared.emptied[threadIdx.x], summing_warps);
    cutlass::arch::fence_barrier_init();
  }
  __syncthreads();
  if (threadIdx.x >= summing_threads) {
    cutlass::arch::warpgroup_reg_dealloc<40>();
    if (threadIdx.x == summing_threads) load_stages(work, maps, shared);
  } else {
    cutlass::arch::warpgroup_reg_alloc<232>();
    const int warp = threadIdx.x / 32;
    typename ring::cursor slot;
    for (u32 index = blockIdx.x; index < work.tiles(); index += gridDim.x) {
      if (threadIdx.x < tile_rows) {
        prefetch_tile(work, work.finish.bias, tile_at(work, index), ring::columns, threadIdx.x);
      } else if (work.finish.may_read_c()) {
        prefetch_tile(work, work.c, tile_at(work, index), ring::columns, threadIdx.x - tile_rows);
      }
      Sums sums;
      sums.sum(work, shared, slot);
      const tile at = tile_at(work, index);
      const auto [row, column] = Sums::corner_of(warp);
      store_pieces<Sums::pieces_across>(
          work, at, {i64{at.row} * tile_rows + row, i64{at.column} * ring::columns + column}, sums.values,
          shared.pieces[warp]);
    }
  }
}

/// Tells the copy engine of an operand. It reads zeros past the edges.
cudaError_t describe(CUtensorMap& map, const fused_product& work, const blas::matrices& x, operand_lines form,
                     i64 lines) {
  static const auto encode = [] {
    void* address = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &address, CUDART_VERSION, cudaEnableDefault);
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(address);
  }();
  if (encode == nullptr) return cudaErrorSymbolNotFound;
  const u32 bytes = bytes_of(work.input);
  const i64 lengths[] = {form.along_depth ? work.k : lines, form.along_depth ? lines : work.k,
                         work.distinct_along(x, 1), work.distinct_along(x, 0)};
  const i64 strides[] = {form.pitch, x.batch_strides[1] * bytes, x.batch_strides[0] * bytes};
  const u32 box[] = {run_bytes / bytes, run_bytes / bytes, 1, 1};
  const u32 steps[] = {1, 1, 1, 1};
  const CUresult status =
      encode(&map, bytes == 8 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT64 : CU_TENSOR_MAP_DATA_TYPE_UINT16, 4, x.first,
             reinterpret_cast<const u64*>(lengths), reinterpret_cast<const u64*>(strides), box, steps,
             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return status == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue;
}

template <class Sums>
cudaError_t launch_as(const fused_product& work, int multiprocessors, cudaStream_t stream) {
  constexpr int shared_bytes = sizeof(typename Sums::ring);
  const auto kernel = multiply_and_finish<Sums>;
  operand_maps maps;
  cudaError_t status =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (status == cudaSuccess) status = describe(maps.a, work, work.a, work.a_lines, work.m);
  if (status == cudaSuccess) status = describe(maps.b, work, work.b, work.b_lines, work.n);
  if (status != cudaSuccess) return status;
  const cudaLaunchConfig_t shape{std::min<u32>(work.tiles(), multiprocessors),
                                 summing_threads + group_threads,
                                 shared_bytes,
                                 stream,
                                 nullptr,
                                 0};
  return cudaLaunchKernelEx(&shape, kernel, work, maps);
}

}  // namespace

cudaError_t launch(const fused_product& work, int multiprocessors, cudaStream_t stream) {
  return (work.input == element::float64 ? launch_as<double_sums>
                                         : launch_as<half_sums>)(work, multiprocessors, stream);
}

}  // namespace ingot::kernel::hopper
