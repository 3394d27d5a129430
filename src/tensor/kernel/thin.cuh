#pragma once

#include "fusion/kernel/access.cuh"
#include "fusion/kernel/complex_ops.hpp"
#include "fusion/kernel/convert.hpp"
#include "tensor/kernel/thin.hpp"

// A block makes one tile of c. Tables of offsets hide the layouts: slices of the depth stream through shared
// memory in the order that suits a, and the sums leave through it in the order that suits c.
namespace ingot::kernel::tensor {

/// Past the group's end, those of its start.
INGOT_FN offsets locate(const axis_group& group, i64 index) {
  offsets sum{};
  if (index >= group.size) return sum;
#pragma unroll 1
  for (int i = 0; i < group.count; ++i) {
    const axis_group::axis& axis = group.axes[i];
    const i64 rest = i + 1 < group.count ? axis.length.quotient(index) : 0;
    const i64 at = index - rest * axis.length.value;
    sum = {sum.a + at * axis.strides.a, sum.b + at * axis.strides.b, sum.c + at * axis.strides.c};
    index = rest;
  }
  return sum;
}

/// Starts a copy to shared memory, of zeros unless `wanted`.
template <int Bytes>
INGOT_FN void start_copy(void* to, const void* from, bool wanted) {
#if __CUDA_ARCH__ >= 800
  const u32 address = __cvta_generic_to_shared(to);
  const int size = wanted ? Bytes : 0;
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                 "r"(size));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(from), "n"(Bytes),
                 "r"(size));
  }
#else
  write(to, wanted ? read<machine_word<Bytes>>(from) : machine_word<Bytes>{});
#endif
}

INGOT_FN void end_copy_group() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int Unfinished>
INGOT_FN void await_copy_groups() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Unfinished) : "memory");
#endif
  __syncthreads();
}

/// A tile has `Columns` columns, and a stage `Depth` steps. a is read `Width` elements at a time, along its
/// depth or along its rows.
template <class T, int Columns, int Depth, int Stages, bool AlongDepth, int Width, bool ConjugateB>
struct thin_product : thin_arguments {
  static constexpr thin_memory memory{sizeof(T), Columns, Depth, Stages, AlongDepth};
  static constexpr int vector = memory.vector();
  static constexpr int pitch = memory.pitch();
  static constexpr int a_elements = memory.a_elements();
  static constexpr int stage_elements = memory.stage_elements();
  /// A warp is 8 by 4 threads, each with so many rows and columns.
  static constexpr int own_rows = 4;
  static constexpr int own_columns = Columns / 4;
  /// In place of the offset in c of a row or column past the end.
  static constexpr i64 outside = lowest_integer<i64>;

  using sums_type = T[own_rows][own_columns];
  using elements = pack<T, vector>;

  struct tables {
    i64 row_in_a[tile_rows];
    i64 row_in_c[tile_rows];
    i64 column_in_b[Columns];
    i64 column_in_c[Columns];
    i64 depth_in_a[Stages][Depth];
    i64 depth_in_b[Stages][Depth];
  };
  static_assert(sizeof(tables) == memory.table_bytes());

  // Shared memory serves a 16-byte read twice as fast if lanes 1 apart, or lanes 2 apart, read the same.
  static INGOT_FN int own_column(int j) { return 4 * j + (threadIdx.x & 1) + (threadIdx.x >> 1 & 2); }
  static INGOT_FN int own_row(int i) {
    const int first = threadIdx.x & ~31;
    const int place = (threadIdx.x >> 1 & 1) + (threadIdx.x >> 2 & 6);
    return first + (AlongDepth ? 8 * i + place : (i / vector * 8 + place) * vector + i % vector);
  }

  INGOT_FN void locate_tile(tables& at) const {
    const i64 row_tile = column_tiles.quotient(blockIdx.x);
    const i64 far_tile = near_tiles.quotient(row_tile);
    const i64 item = far_tiles.quotient(far_tile);
    const offsets start = locate(batch, item);
    const int t = threadIdx.x;

    const i64 near = ((row_tile - far_tile * near_tiles.value) << near_bits) + (t & ((1 << near_bits) - 1));
    const i64 far = ((far_tile - item * far_tiles.value) << (row_bits - near_bits)) + (t >> near_bits);
    const offsets of_near = locate(near_rows, near);
    const offsets of_far = locate(far_rows, far);
    at.row_in_a[t] = start.a + of_near.a + of_far.a;
    at.row_in_c[t] = near < near_rows.size && far < far_rows.size ? start.c + of_near.c + of_far.c : outside;

    if (t >= Columns) return;
    const i64 column = (blockIdx.x - row_tile * column_tiles.value) * Columns + t;
    const offsets of_column = locate(columns, column);
    at.column_in_b[t] = start.b + of_column.b;
    at.column_in_c[t] = column < columns.size ? of_column.c : outside;
  }

  /// The last threads do this, since the first have more of b to load.
  INGOT_FN void locate_depth(tables& at, int slot, int first, int count) const {
    const int k = threads - 1 - threadIdx.x;
    if (k >= count) return;
    const offsets found = locate(depth, first + k);
    at.depth_in_a[slot + k / Depth][k % Depth] = found.a;
    at.depth_in_b[slot + k / Depth][k % Depth] = found.b;
  }

  /// `left` steps of the depth remain, from this stage on.
  INGOT_FN void load(const tables& at, T* ring, int slot, int left) const {
    T* const stage = ring + slot * stage_elements;
    constexpr u32 line_threads = (AlongDepth ? Depth : tile_rows) / Width;
    INGOT_UNROLL
    for (int i = 0; i < Depth / Width; ++i) {
      const int inner = threadIdx.x % line_threads * Width;
      const int outer = threadIdx.x / line_threads + i * (threads / line_threads);
      const int k = AlongDepth ? inner : outer;
      const T* from =
          static_cast<const T*>(a) + at.row_in_a[AlongDepth ? outer : inner] + at.depth_in_a[slot][k];
      start_copy<Width * sizeof(T)>(stage + outer * (AlongDepth ? pitch : tile_rows) + inner, from, k < left);
    }
#pragma unroll 1
    for (int column = threadIdx.x / 4; column < Columns; column += threads / 4) {
      const T* from = static_cast<const T*>(b) + at.column_in_b[column];
      INGOT_UNROLL
      for (int i = 0; i < Depth; i += 4) {
        const int k = i + threadIdx.x % 4;
        start_copy<sizeof(T)>(stage + a_elements + column * pitch + k, from + at.depth_in_b[slot][k],
                              k < left);
      }
    }
  }

  /// Adds the steps of a stage from k that fill a vector.
  static INGOT_FN void accumulate(const T* stage, int k, sums_type& sums) {
    T of_a[own_rows][vector];
    INGOT_UNROLL
    for (int i = 0; i < own_rows; ++i) {
      const int first = i - i % vector;
      const auto line = read<elements>(
          stage + (AlongDepth ? own_row(i) * pitch + k : (k + i % vector) * tile_rows + own_row(first)));
      INGOT_UNROLL
      for (int v = 0; v < vector; ++v) (AlongDepth ? of_a[i][v] : of_a[first + v][i % vector]) = line.at[v];
    }
    INGOT_UNROLL
    for (int j = 0; j < own_columns; ++j) {
      const auto of_b = read<elements>(stage + a_elements + own_column(j) * pitch + k);
      INGOT_UNROLL
      for (int v = 0; v < vector; ++v) {
        INGOT_UNROLL
        for (int i = 0; i < own_rows; ++i)
          sums[i][j] =
              op::multiply_add(of_a[i][v], ConjugateB ? op::conj(of_b.at[v]) : of_b.at[v], sums[i][j]);
      }
    }
  }

  /// Each thread keeps to one row or to one column, and neighbouring threads write neighbours.
  template <class Put>
  INGOT_FN void for_each_output(const tables& at, const T* tile, Put put) const {
    const int far_bits = row_bits - near_bits;
    const auto row_at = [&](u32 place) { return (place << near_bits & (tile_rows - 1)) | place >> far_bits; };
    const auto walk = [&](i64 fixed, i64 moving, int row, int column) {
      if (moving != outside) put(static_cast<T*>(c) + fixed + moving, tile[row * (Columns + 1) + column]);
    };
    if (stores_by_rows) {
      const int row = row_at(threadIdx.x);
      const i64 start = at.row_in_c[row];
      if (start == outside) return;
#pragma unroll 4
      for (int column = 0; column < Columns; ++column) walk(start, at.column_in_c[column], row, column);
    } else {
      constexpr u32 rows_at_once = threads / Columns;
      const int column = threadIdx.x % Columns;
      const i64 start = at.column_in_c[column];
      if (start == outside || threadIdx.x >= rows_at_once * Columns) return;
#pragma unroll 4
      for (u32 place = threadIdx.x / Columns; place < tile_rows; place += rows_at_once)
        walk(start, at.row_in_c[row_at(place)], row_at(place), column);
    }
  }

  INGOT_FN void store(const tables& at, T* tile, const sums_type& sums) const {
    const T scale = alpha.get<T>();
    INGOT_UNROLL
    for (int i = 0; i < own_rows; ++i) {
      INGOT_UNROLL
      for (int j = 0; j < own_columns; ++j) {
        T value = sums[i][j];
        if constexpr (is_complex<T>) value.im = conjugates_sums ? -value.im : value.im;
        tile[own_row(i) * (Columns + 1) + own_column(j)] =
            convert<bool>(scale) ? op::multiply(scale, value) : T{};
      }
    }
    __syncthreads();
    const T old_scale = beta.get<T>();
    if (!convert<bool>(old_scale)) return for_each_output(at, tile, [](T* to, T value) { write(to, value); });
    for_each_output(at, tile,
                    [&](T* to, T value) { write(to, op::multiply_add(old_scale, read<T>(to), value)); });
  }

  INGOT_FN void operator()() const {
    extern __shared__ uint4 shared[];
    tables& at = *reinterpret_cast<tables*>(shared);
    T* const ring = reinterpret_cast<T*>(&at + 1);
    const int total = depth.size;
    static_assert(Stages * Depth <= threads);
    locate_tile(at);
    locate_depth(at, 0, 0, Stages * Depth);
    __syncthreads();

    sums_type sums{};
    // Each turn loads one stage, and sums the one that was loaded Stages - 1 turns before.
    int slot = 0;
    for (int first = (1 - Stages) * Depth; first < total; first += Depth) {
      if (first >= 0) await_copy_groups<Stages - 2>();
      const int ahead = first + (Stages - 1) * Depth;
      if (ahead < total) load(at, ring, slot, total - ahead);
      end_copy_group();
      slot = slot + 1 == Stages ? 0 : slot + 1;
      if (first < 0) continue;
      if (ahead + Depth < total) locate_depth(at, slot, ahead + Depth, Depth);
      INGOT_UNROLL
      for (int k = 0; k < Depth; k += vector) {
        if (k > 0 && first + k >= total) break;
        accumulate(ring + slot * stage_elements, k, sums);
      }
    }
    await_copy_groups<0>();
    store(at, ring, sums);
  }
};

}  // namespace ingot::kernel::tensor
