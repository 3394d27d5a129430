#pragma once

#include "sparse/kernel/spgemm_walk.cuh"

namespace ingot::kernel::spgemm {

/// A block finds the columns of a long row by marking them in a bitmap, one window of columns at a time. It
/// counts them if c has no columns yet, and otherwise writes them and lists the row's pieces.
template <class Index>
struct columns_by_bitmap : operands<Index, no_value> {
  static constexpr int threads = bitmap_threads;
  static constexpr int warps = threads / 32;
  /// Each thread looks after 32 words.
  static constexpr int window_length = threads * 32 * 32;
  /// Past these, one block or one warp would hold up the whole GPU.
  static constexpr i64 most_terms = 1 << 14;
  static constexpr i64 most_products = 1 << 25;
  /// Sorting a product costs about as much as this many searches of a row of b.
  static constexpr i64 sorting_cost = 16;

  struct storage {
    /// With a gap after each thread's words, which puts neighbouring threads in different banks.
    u32 words[threads * 33];
    /// A bit for each word that is not 0, so that the time to read and clear them follows the entries.
    u32 summary[threads];
    int warp_sizes[warps];
    i64 products;
    Index lowest;
    Index highest;
  };

  INGOT_FN void survey(storage& shared, span<Index> terms) const {
    if (threadIdx.x == 0) {
      shared.products = shared.highest = 0;
      shared.lowest = no_column<Index>;
    }
    __syncthreads();
    i64 products = 0;
    Index lowest = no_column<Index>;
    Index highest = 0;
    for (i64 at = i64{terms.first} + threadIdx.x; at < terms.end; at += threads) {
      const Index k = this->a_column(at);
      const span<Index> row{this->b_offset(k), this->b_offset(k + 1)};
      if (row.first == row.end) continue;
      products += row.end - row.first;
      lowest = min(lowest, this->b_column(row.first));
      highest = max(highest, this->b_column(row.end - 1));
    }
    products = warp_total(products);
    if (warp_lane() == 0) atomic_add(&shared.products, products);
    atomic_min(&shared.lowest, lowest);
    atomic_max(&shared.highest, highest);
    __syncthreads();
  }

  /// Each window and each piece searches all the row's terms, which must not outweigh its products.
  static INGOT_FN bool is_better_sorted(i64 terms, i64 products, i64 extent) {
    if (products == 0) return false;
    if (terms > most_terms || products > most_products) return true;
    const i64 windows = extent / window_length;
    const i64 piece_count = min(products, extent) / piece_length;
    return windows * (terms + threads) + piece_count * terms > sorting_cost * products;
  }

  INGOT_FN void mark(storage& shared, span<Index> terms, span<Index> window, bool clip) const {
    const lane_group warp(by_32_lanes);
    // Warps take turns with the terms if there are enough, and otherwise with the products.
    const bool by_terms = terms.end - terms.first >= threads;
    if (by_terms) skip(terms, threadIdx.x - warp.lane);
    for (; terms.first < terms.end; skip(terms, by_terms ? threads : 32)) {
      product_batch<Index, no_value> batch(*this, warp, terms, clip ? window : span<Index>{});
      const auto set = [&](const product<Index, no_value>& each) {
        if (!each.present()) return true;
        const u32 bit = each.column - window.first;
        const u32 word = bit / 32;
        if (atomic_or(&shared.words[word + word / 32], 1U << bit % 32) == 0)
          atomic_or(&shared.summary[word / 32], 1U << word % 32);
        return true;
      };
      batch.for_each(set, by_terms ? 0 : threadIdx.x - warp.lane, by_terms ? 32 : threads);
    }
  }

  INGOT_FN Index write_word(u32 bits, Index column, Index place) const {
    for (; bits != 0; bits &= bits - 1) this->c_column(place++) = column + (__ffs(bits) - 1);
    return place;
  }

  /// Writes this thread's `size` columns, which start from `column`. The whole warp helps one that has many.
  INGOT_FN void write(const u32* words, u32 summary, int size, Index column, Index place) const {
    const lane_group warp(by_32_lanes);
    const bool many = size > 32;
    for (u32 left = lanes_where(many); left != 0; left &= left - 1) {
      const int owner = __ffs(left) - 1;
      const u32 bits = words[(owner - warp.lane) * 33 + warp.lane];
      const int before = warp.running_sum(__popc(bits)) - __popc(bits);
      const Index start = from_member(column, owner) + wrapping<Index>{32} * warp.lane;
      write_word(bits, start, from_member(place, owner) + before);
    }
    for (u32 left = many ? 0 : summary; left != 0; left &= left - 1) {
      const int word = __ffs(left) - 1;
      place = write_word(words[word], column + 32 * word, place);
    }
    __syncwarp();
  }

  /// Counts the marks, writes them from `place` if `writing`, and clears them.
  INGOT_FN int collect(storage& shared, Index window_start, Index place, bool writing) const {
    u32* const words = shared.words + threadIdx.x * 33;
    const u32 summary = shared.summary[threadIdx.x];
    int size = 0;
    for (u32 left = summary; left != 0; left &= left - 1) size += __popc(words[__ffs(left) - 1]);
    int through = lane_group(by_32_lanes).running_sum(size);
    if (warp_lane() == 31) shared.warp_sizes[threadIdx.x / 32] = through;
    __syncthreads();
    int total = 0;
    for (int warp = 0; warp < warps; ++warp) {
      if (warp == threadIdx.x / 32) through += total;
      total += shared.warp_sizes[warp];
    }
    if (writing) write(words, summary, size, window_start + 1024 * threadIdx.x, place + through - size);
    for (u32 left = summary; left != 0; left &= left - 1) words[__ffs(left) - 1] = 0;
    shared.summary[threadIdx.x] = 0;
    return total;
  }

  INGOT_FN void list_pieces(storage& shared, i64 row, i64 first, i64 piece_count) const {
    i64& start = shared.products;
    if (threadIdx.x == 0) start = atomic_add(this->tallies + pieces, piece_count);
    __syncthreads();
    for (i64 i = threadIdx.x; i < piece_count; i += threads)
      this->piece_list[start + i] = {row, first + i * piece_length};
  }

  INGOT_FN void operator()() const {
    __shared__ storage shared;
    const i64 row = this->long_row(blockIdx.x);
    const bool writing = this->c_columns != nullptr;
    if (this->routes[row] == by_sorting) return;
    const span<Index> terms{this->a_offset(row), this->a_offset(row + 1)};
    for (int i = threadIdx.x; i < threads * 33; i += threads) shared.words[i] = 0;
    shared.summary[threadIdx.x] = 0;
    survey(shared, terms);
    const i64 products = shared.products;
    const span<i64> extent{shared.lowest, shared.highest + 1};
    const i64 term_count = terms.end - terms.first;
    if (!writing && is_better_sorted(term_count, products, extent.end - extent.first)) {
      if (threadIdx.x > 0) return;
      this->routes[row] = by_sorting;
      this->sorted_list[atomic_add(this->tallies + sorted_rows, i64{1})] = {row, term_count, products};
      return;
    }

    const Index first = writing ? this->c_offset(row) : 0;
    Index size = 0;
    for (i64 start = extent.first, end; start < extent.end; start = end) {
      end = start + min(extent.end - start, i64{window_length});
      mark(shared, terms, {static_cast<Index>(start), static_cast<Index>(end)},
           extent.end - extent.first > window_length);
      __syncthreads();
      size += collect(shared, start, first + size, writing);
      __syncthreads();
    }
    const i64 piece_count = (i64{size} + piece_length - 1) / piece_length;
    if (writing) {
      if (piece_count > 0) list_pieces(shared, row, first, piece_count);
    } else if (threadIdx.x == 0) {
      this->c_size(row) = size;
      atomic_add(this->tallies + entries, i64{size});
      atomic_add(this->tallies + pieces, piece_count);
    }
  }
};

}  // namespace ingot::kernel::spgemm
