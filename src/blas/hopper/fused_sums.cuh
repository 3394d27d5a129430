#pragma once

#include <cutlass/arch/barrier.h>

#include <cute/atom/mma_atom.hpp>
#include <cute/tensor.hpp>
#include <cutlass/pipeline/sm90_pipeline.hpp>

#include "blas/hopper/fused_store.cuh"

// How eight warps sum a tile of c on the tensor cores, from stages in shared memory.
namespace ingot::kernel::hopper {

inline constexpr int summing_warps = 8;

/// A ring of stages, each with a's boxes and then b's. The pieces of 16 bytes in a box's row r are in the
/// order of their number xor r % 8.
template <int ElementBytes>
struct stage_ring {
  static constexpr int side = run_bytes / ElementBytes;
  static constexpr int columns = fused_tile_columns(ElementBytes);
  static constexpr int stage_bytes = (tile_rows + columns) * run_bytes;
  static constexpr int slots = 192 * 1024 / stage_bytes;
  using cursor = cutlass::PipelineState<slots>;
  using barrier = cutlass::arch::ClusterTransactionBarrier;

  alignas(1024) u8 stages[slots][stage_bytes];
  piece_buffer pieces[summing_warps];
  u64 filled[slots];
  u64 emptied[slots];

  INGOT_FN u8* wait_for(const cursor& slot) {
    barrier::wait(&filled[slot.index()], slot.phase());
    return stages[slot.index()];
  }

  INGOT_FN void release(int slot) {
    __syncwarp();
    if (threadIdx.x % 32 == 0) barrier::arrive(&emptied[slot]);
  }
};

/// 16-bit floats. A warp has 16 rows of the tile.
struct half_sums {
  using ring = stage_ring<2>;
  static constexpr int pieces_across = 4;

  f32 values[128];

  static INGOT_FN blas::position corner_of(int warp) { return {warp * 16, 0}; }

  INGOT_FN void sum(const fused_product& work, ring& shared, ring::cursor& slot) {
    const auto either = [](bool condition, auto body) {
      condition ? body(cute::true_type{}) : body(cute::false_type{});
    };
    either(work.input == element::float16, [&](auto is_float16) {
      either(work.a_lines.along_depth, [&](auto a) {
        either(work.b_lines.along_depth,
               [&](auto b) { sum_as<is_float16.value, a.value, b.value>(work.stages, shared, slot); });
      });
    });
  }

 private:
  template <bool AlongDepth>
  static constexpr auto major = AlongDepth ? cute::GMMA::Major::K : cute::GMMA::Major::MN;

  template <class T, bool AlongDepth, int Lines>
  static INGOT_FN auto boxes_at(u8* first) {
    using namespace cute;
    using atom = choose<AlongDepth, GMMA::Layout_K_SW128_Atom<T>, GMMA::Layout_MN_SW128_Atom<T>>;
    return make_tensor(make_smem_ptr(reinterpret_cast<T*>(first)),
                       tile_to_shape(atom{}, Shape<Int<Lines>, Int<ring::side>>{}, Step<_2, _1>{}));
  }

  /// The type and the layouts are part of the instruction.
  template <bool Float16, bool A, bool B>
  INGOT_FN void sum_as(int stages, ring& shared, ring::cursor& slot) {
    using namespace cute;
    auto mma = make_tiled_mma(choose<Float16, SM90_64x256x16_F32F16F16_SS<major<A>, major<B>>,
                                     SM90_64x256x16_F32BF16BF16_SS<major<A>, major<B>>>{});
    using T = typename decltype(mma)::ValTypeA;
    const auto slice = mma.get_slice(0);
    auto sums = make_tensor(make_rmem_ptr(values), Int<128>{});
    const int group = __shfl_sync(~0U, threadIdx.x / group_threads, 0);
    mma.accumulate_ = GMMA::ScaleOut::Zero;
    int previous = 0;
    warpgroup_fence_operand(sums);
#pragma unroll 1
    for (int stage = 0; stage < stages; ++stage, ++slot) {
      u8* first = shared.wait_for(slot);
      const auto a =
          slice.make_fragment_A(slice.partition_A(boxes_at<T, A, 64>(first + group * 64 * run_bytes)));
      const auto b = slice.make_fragment_B(
          slice.partition_B(boxes_at<T, B, ring::columns>(first + tile_rows * run_bytes)));
      warpgroup_arrive();
      INGOT_UNROLL
      for (int step = 0; step < ring::side / 16; ++step) {
        mma.call(sums, a(_, 0, step), b(_, 0, step), sums);
        mma.accumulate_ = GMMA::ScaleOut::One;
      }
      warpgroup_commit_batch();
      // This stage runs on while the one before it is given back.
      warpgroup_wait<1>();
      if (stage > 0) shared.release(previous);
      previous = slot.index();
    }
    warpgroup_wait<0>();
    warpgroup_fence_operand(sums);
    shared.release(previous);
  }
};

/// float64. A warp has 32 rows and 64 columns of the tile.
struct double_sums {
  using ring = stage_ring<8>;
  static constexpr int pieces_across = 2;

  f64 values[64] = {};

  static INGOT_FN blas::position corner_of(int warp) { return {warp / 2 * 32, warp % 2 * 64}; }

  INGOT_FN void sum(const fused_product& work, ring& shared, ring::cursor& slot) {
    const blas::position corner = corner_of(threadIdx.x / 32);
    const reader a(work.a_lines.along_depth, corner.row);
    const reader b(work.b_lines.along_depth, tile_rows + corner.column);
#pragma unroll 1
    for (int stage = 0; stage < work.stages; ++stage, ++slot) {
      const u8* first = shared.wait_for(slot);
      INGOT_UNROLL
      for (int step = 0; step < 4; step += 2) {
        f64 left[4][2];
        INGOT_UNROLL
        for (int i = 0; i < 8; ++i) left[i / 2][i % 2] = a.at(first, i / 2, step + i % 2);
        INGOT_UNROLL
        for (int j = 0; j < 8; ++j) {
          const f64 right[2] = {b.at(first, j, step), b.at(first, j, step + 1)};
          INGOT_UNROLL
          for (int i = 0; i < 4; i += 2) {
            f64* c = values + 16 * i + 4 * j;
            cute::SM90_16x8x8_F64F64F64F64_TN::fma(c[0], c[1], c[2], c[3], left[i][0], left[i + 1][0],
                                                   left[i][1], left[i + 1][1], right[0], right[1], c[0], c[1],
                                                   c[2], c[3]);
          }
        }
      }
      shared.release(slot.index());
    }
  }

 private:
  /// A thread's elements of one operand: one line of every eight, and four steps of each stage. The threads
  /// of a line take steps 0, 3, 12 and 15 first, which lie in different banks in both layouts.
  class reader {
   public:
    INGOT_FN reader(bool along_depth, int first_line) {
      const int lane = threadIdx.x % 32;
      INGOT_UNROLL
      for (int i = 0; i < 8; ++i) {
        const int line = lane / 4 + i / 4 * 8;
        const int depth = (lane % 2 * 3 + lane / 2 % 2 * 12) ^ (i % 2 + i / 2 % 2 * 4);
        const int row = along_depth ? line : depth;
        const int place = along_depth ? depth : line;
        offsets_[i / 4][i % 4] = (first_line + row) * run_bytes + (place * 8 ^ row % 8 * 16);
      }
    }

    INGOT_FN f64 at(const u8* stage, int eight, int step) const {
      return *reinterpret_cast<const f64*>(stage + offsets_[eight % 2][step] + eight / 2 * 16 * run_bytes);
    }

   private:
    int offsets_[2][4];
  };
};

}  // namespace ingot::kernel::hopper
