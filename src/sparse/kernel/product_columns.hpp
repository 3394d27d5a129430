#pragma once

#include "sparse/kernel/product_scaled.hpp"

// A sparse matrix times a contiguous matrix of `width` columns, tile by tile.
namespace ingot::kernel::spmv {

template <class I, class V, class X>
struct columns_problem {
  tiled_rows<I> a;
  const V* values;
  const X* x;
  i64 width;
  X* pieces;
  scaled_sum<X> finish;
  /// Whether a thread may write its neighbouring columns of y as one.
  bool y_is_packed;

  template <int N>
  INGOT_FN void deliver(i64 tile, i64 row, row_part<I> part, i64 column, const pack<X, N>& sums) const {
    if (part.is_piece()) return store(pieces + part.piece(tile) * width + column, sums);
    X* const first = finish.y + row * finish.row_stride + column * finish.column_stride;
    if (N == 1 || y_is_packed) return finish.update(first, sums);
#ifdef __CUDACC__
#pragma unroll
#else
#pragma GCC unroll 1
#endif
    for (int i = 0; i < N; ++i) finish.template update<1>(first + i * finish.column_stride, {{sums.at[i]}});
  }
};

/// A block takes one tile and `lanes` groups of N columns, and keeps the tile in shared memory. All tiles
/// have their turn before the next columns do, so that more of x's rows stay in the cache.
template <class I, class V, class X, int N>
struct tile_times_columns {
  static constexpr const char* source = "sparse/kernel/product_columns.hpp";
  static constexpr int threads = block_size;

  columns_problem<I, V, X> p;
  /// A power of two, as is `team`: the threads that share a short row, at most a warp.
  int lanes;
  int team;

#ifdef __CUDACC__
  using group = pack<X, N>;

  INGOT_FN group sum_of(const I* columns, const V* values, int begin, int end, int step, i64 column) const {
    constexpr int batch = 4;
    group sums{};
    if (column >= p.width) return sums;
#pragma unroll 1
    for (int at = begin; at < end; at += batch * step) {
      group factors[batch];
      INGOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int entry = at + i * step;
        factors[i] = entry < end ? load<group>(p.x + columns[entry] * p.width + column) : group{};
      }
      INGOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const V value = at + i * step < end ? values[at + i * step] : V{};
        INGOT_UNROLL
        for (int j = 0; j < N; ++j) sums.at[j] = op::add(sums.at[j], term(value, factors[i].at[j]));
      }
    }
    return sums;
  }

  INGOT_FN group sum_over(group sums, int sharers) const {
    for (int step = lanes; step < sharers; step *= 2) {
      const group other = from_lane(sums, own_lane() ^ step);
      for (int j = 0; j < N; ++j) sums.at[j] = op::add(sums.at[j], other.at[j]);
    }
    return sums;
  }

  INGOT_FN void operator()() const {
    alignas(16) __shared__ V values[tile_capacity];
    __shared__ int long_rows[tile_capacity / short_row + 2];
    __shared__ int long_count;
    // Together they would pass the limit of static shared memory, so wide indices are read in place.
    __shared__ I staged_columns[sizeof(I) == 4 ? tile_capacity : 1];
    const i64 tile = blockIdx.x % static_cast<u32>(p.a.tiles);
    const tile_start<I> from = p.a.starts[tile];
    const tile_start<I> to = p.a.starts[tile + 1];
    const I* columns = sizeof(I) == 4 ? staged_columns : p.a.columns + from.entry;
    if (threadIdx.x == 0) long_count = 0;
#pragma unroll 4
    for (int at = threadIdx.x; at < to.entry - from.entry; at += threads) {
      if constexpr (sizeof(I) == 4) staged_columns[at] = load_passing(p.a.columns + from.entry + at);
      values[at] = load_passing(p.values + from.entry + at);
    }
    const int lane_bits = __ffs(lanes) - 1;
    const int team_bits = __ffs(team) - 1;
    const int member = threadIdx.x & (team - 1);
    const i64 column = (i64{blockIdx.x / static_cast<u32>(p.a.tiles)} * lanes + (member & (lanes - 1))) * N;
    i64 row = i64{from.row} + (threadIdx.x >> team_bits);
    row_part<I> part = p.a.part_of(row, from, to);
    __syncthreads();

    for (; row - (own_lane() >> team_bits) <= to.row; row += threads >> team_bits) {
      const row_part<I> next = p.a.part_of(row + (threads >> team_bits), from, to);
      const bool is_short = part.kind == part_kind::short_row;
      if (part.is_long() && member == 0) long_rows[atomicAdd(&long_count, 1)] = row - from.row;
      const group sums =
          sum_over(sum_of(columns, values, part.begin - from.entry + (member >> lane_bits),
                          part.end - from.entry, team >> lane_bits, is_short ? column : p.width),
                   team);
      if (is_short && member < lanes && column < p.width) p.deliver(tile, row, part, column, sums);
      part = next;
    }
    __syncthreads();

    __shared__ group of_threads[threads];
    for (int i = 0; i < long_count; ++i) {
      row = i64{from.row} + long_rows[i];
      part = p.a.part_of(row, from, to);
      group sums = sum_over(sum_of(columns, values, part.begin - from.entry + (threadIdx.x >> lane_bits),
                                   part.end - from.entry, threads >> lane_bits, column),
                            warp_size);
      of_threads[threadIdx.x] = sums;
      __syncthreads();
      if (threadIdx.x < lanes && column < p.width) {
        for (int other = threadIdx.x + warp_size; other < threads; other += warp_size) {
          for (int j = 0; j < N; ++j) sums.at[j] = op::add(sums.at[j], of_threads[other].at[j]);
        }
        p.deliver(tile, row, part, column, sums);
      }
      __syncthreads();
    }
  }
#endif
};

/// Finishes the rows that were cut. On the GPU a warp takes a tile, and `lanes` columns at a time.
template <class I, class X>
struct join_columns {
  static constexpr const char* source = "sparse/kernel/product_columns.hpp";
  tiled_rows<I> a;
  const X* pieces;
  i64 width;
  scaled_sum<X> finish;
  int lanes;

  INGOT_FN void operator()(i64 builder) const {
    const i64 tile = builder / team_size;
    const i64 row = a.row_cut_at_end_of(tile);
    if (row < 0) return;
    const int lane = first_own_lane();
    for (i64 first = 0; first < width; first += lanes) {
      const i64 column = lesser(first + lane % lanes, width - 1);
      X sum = a.sum_of_pieces(tile, row, pieces + column, width, lane / lanes, team_size / lanes);
#ifdef __CUDACC__
      sum = sum_over_lanes(sum, lanes);
#endif
      if (lane >= lanes || first + lane >= width) continue;
      finish.template update<1>(finish.y + row * finish.row_stride + column * finish.column_stride, {{sum}});
    }
  }
};

}  // namespace ingot::kernel::spmv
