#pragma once

#include "sparse/kernel/product_slices.hpp"
#include "sparse/kernel/product_tiles.hpp"

// The kernels that call finish(row, (a x)[row]). sparse/product/rows.hpp launches them, and says what a
// finish is. A kernel's `task` is a block on the GPU, and a call of operator() on the CPU.
namespace ingot::kernel::spmv {

/// One task for each tile.
template <class I, class V, class X, class Finish>
struct tile_product {
  static constexpr const char* source = Finish::source;
  static constexpr int threads = block_size;

  tiled_rows<I> a;
  const V* values;
  const X* x;
  /// If not null, the tiles to visit, of which only the long rows count.
  const i64* long_tiles;
  X* pieces;
  finisher<X, Finish> finish;

  INGOT_FN row_part<I> wanted_part(i64 row, tile_start<I> from, tile_start<I> to) const {
    const row_part<I> part = a.part_of(row, from, to);
    return long_tiles == nullptr || part.is_long() ? part : row_part<I>{};
  }

#ifdef __CUDACC__
  /// Skips a word for each row of banks, so that rows of equal length start in different banks.
  static constexpr INGOT_FN u32 padded(u32 at) { return at + at / (128 / sizeof(X)); }

  INGOT_FN void multiply(I first, int count, X* terms) const {
    constexpr int each = tile_capacity / threads;
    I columns[each];
    V entries[each];
    INGOT_UNROLL
    for (int i = 0; i < each; ++i) {
      const int at = i * threads + threadIdx.x;
      columns[i] = at < count ? load_passing(a.columns + first + at) : 0;
      entries[i] = at < count ? load_passing(values + first + at) : V{};
    }
    INGOT_UNROLL
    for (int i = 0; i < each; ++i) {
      const int at = i * threads + threadIdx.x;
      terms[padded(at)] = term(entries[i], at < count ? load<X>(x + columns[i]) : X{});
    }
  }

  INGOT_FN void operator()() const {
    alignas(16) __shared__ X terms[padded(tile_capacity)];
    const i64 tile = long_tiles == nullptr ? blockIdx.x : long_tiles[blockIdx.x];
    const tile_start<I> from = a.starts[tile];
    const tile_start<I> to = a.starts[tile + 1];
    multiply(from.entry, to.entry - from.entry, terms);
    i64 row = i64{from.row} + threadIdx.x;
    row_part<I> part = wanted_part(row, from, to);
    __syncthreads();

    auto done = finish;
    while (row - own_lane() <= to.row) {
      const row_part<I> next = wanted_part(row + threads, from, to);
      const int begin = part.begin - from.entry;
      const int end = part.end - from.entry;
      X sum{};
      if (part.kind == part_kind::short_row) {
#pragma unroll 4
        for (int at = begin; at < end; ++at) sum = op::add(sum, terms[padded(at)]);
      }
      for (u32 left = __ballot_sync(whole_warp, part.is_long()); left != 0; left &= left - 1) {
        const int owner = __ffs(left) - 1;
        const int stop = from_lane(end, owner);
        X share{};
#pragma unroll 4
        for (int at = from_lane(begin, owner) + own_lane(); at < stop; at += warp_size) {
          share = op::add(share, terms[padded(at)]);
        }
        share = sum_over_lanes(share);
        if (own_lane() == owner) sum = share;
      }
      if (part.is_piece()) {
        pieces[part.piece(tile)] = sum;
      } else if (part.kind != part_kind::none) {
        done(row, sum);
      }
      part = next;
      row += threads;
    }
    done.close(blockIdx.x);
  }
#else
  INGOT_FN X sum_of(I begin, I end) const {
    X sum{};
    for (I at = begin; at < end; ++at) sum = op::add(sum, term(values[at], x[a.columns[at]]));
    return sum;
  }

  /// Four sums at once hide the time that an addition takes.
  X sum_of_long(I begin, I end) const {
    X sums[4]{};
    for (; end - begin >= 4; begin += 4) {
      for (int i = 0; i < 4; ++i)
        sums[i] = op::add(sums[i], term(values[begin + i], x[a.columns[begin + i]]));
    }
    return op::add(op::add(op::add(sums[0], sums[1]), op::add(sums[2], sums[3])), sum_of(begin, end));
  }

  void operator()(i64 task) const {
    const i64 tile = long_tiles == nullptr ? task : long_tiles[task];
    const tile_start<I> from = a.starts[tile];
    const tile_start<I> to = a.starts[tile + 1];
    auto done = finish;
    for (i64 row = from.row; row <= to.row; ++row) {
      if (row < to.row && a.offsets[row + 1] - a.offsets[row] <= short_row) [[likely]] {
        if (long_tiles == nullptr) done(row, sum_of(a.offsets[row], a.offsets[row + 1]));
      } else if (const row_part<I> part = a.part_of(row, from, to); part.is_piece()) {
        pieces[part.piece(tile)] = sum_of_long(part.begin, part.end);
      } else if (part.is_long()) {
        done(row, sum_of_long(part.begin, part.end));
      }
    }
    done.close(task);
  }
#endif
};

inline constexpr int tiles_of_join = block_size / warp_size;

/// Finishes the rows that were cut. A task takes tiles_of_join tiles.
template <class I, class X, class Finish>
struct join_pieces {
  static constexpr const char* source = Finish::source;
  static constexpr int threads = block_size;

  tiled_rows<I> a;
  const X* pieces;
  finisher<X, Finish> finish;

#ifdef __CUDACC__
  INGOT_FN void operator()() const {
    auto done = finish;
    const i64 tile = i64{blockIdx.x} * tiles_of_join + threadIdx.x / warp_size;
    if (const i64 row = tile < a.tiles ? a.row_cut_at_end_of(tile) : -1; row >= 0) {
      const X sum = sum_over_lanes(a.sum_of_pieces(tile, row, pieces, 1, own_lane(), warp_size));
      if (own_lane() == 0) done(row, sum);
    }
    done.close(blockIdx.x);
  }
#else
  void operator()(i64 task) const {
    auto done = finish;
    for (i64 tile = task * tiles_of_join; tile < lesser(a.tiles, (task + 1) * tiles_of_join); ++tile) {
      const i64 row = a.row_cut_at_end_of(tile);
      if (row >= 0) done(row, a.sum_of_pieces(tile, row, pieces, 1, 0, 1));
    }
    done.close(task);
  }
#endif
};

/// A task takes block_size rows. Only the GPU needs to know the length of a run when it compiles.
template <class V, class X, class Finish, int Run = 1>
struct slice_product {
  static constexpr const char* source = Finish::source;
  static constexpr int threads = block_size;

  sliced_matrix<V> a;
  const X* x;
  finisher<X, Finish> finish;

#ifdef __CUDACC__
  INGOT_FN X sum_of(const slice& own) const {
    constexpr int batch = ((sizeof(X) == 16 || Run == 1 ? 4 : 8) + Run - 1) / Run;
    const int lane = own_lane();
    const slot* slots = a.slots + own.first_slot;
    const V* values = a.values + own.first_slot * Run * slice_rows + lane;
    const u16* offsets = a.offsets + own.first_word * slice_rows + lane * own.words;
    X sum{};
#pragma unroll 1
    for (int left = own.slots; left > 0; left -= batch) {
      slot heads[batch];
      u32 past_base[batch];
      V entries[batch][Run];
      INGOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        heads[i] = i < left ? slots[i] : slot{};
        past_base[i] = 0;
        if (i < left && own.words == 1) past_base[i] = load_passing(offsets + i * slice_rows);
        if (i < left && own.words == 2) {
          past_base[i] = load_passing(reinterpret_cast<const u32*>(offsets) + i * slice_rows);
        }
        INGOT_UNROLL
        for (int j = 0; j < Run; ++j) {
          entries[i][j] = i < left ? load_passing(values + (i * Run + j) * slice_rows) : V{};
        }
      }
      X factors[batch][Run];
      INGOT_UNROLL
      for (int i = 0; i < batch; ++i) {
        const X* first = x + (heads[i].base + lane + past_base[i]);
        INGOT_UNROLL
        for (int j = 0; j < Run; ++j) factors[i][j] = (heads[i].lanes >> lane & 1) ? load<X>(first + j) : X{};
      }
      INGOT_UNROLL
      for (int i = 0; i < batch * Run; ++i) {
        sum = op::add(sum, term(entries[i / Run][i % Run], factors[i / Run][i % Run]));
      }
      slots += batch;
      values += batch * Run * slice_rows;
      offsets += batch * slice_rows * own.words;
    }
    return sum;
  }

  INGOT_FN void operator()() const {
    auto done = finish;
    const i64 row = i64{blockIdx.x} * threads + threadIdx.x;
    if (row < a.rows) {
      const bool wanted = a.has_row(row);
      const X sum = sum_of(slice(a.starts, row / slice_rows));
      if (wanted) done(row, sum);
    }
    done.close(blockIdx.x);
  }
#endif
};

}  // namespace ingot::kernel::spmv
