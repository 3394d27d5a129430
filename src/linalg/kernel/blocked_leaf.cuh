#pragma once

#include "fusion/kernel/complex_ops.hpp"
#include "linalg/kernel/blocked_exchange.cuh"

// Partial pivoting with every row in some thread's registers. For each column, each block posts its best row,
// and all read the best of those. A word is valid once it shows the tag, so no fence or grid barrier is
// needed. Rows stay in their threads until the end, and only their places change.
namespace ingot::kernel::blocked {

INGOT_FN void post(u64* to, u64 word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(to), "l"(word) : "memory");
}

INGOT_FN u64 peek(const u64* from) {
  u64 word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
  return word;
}

INGOT_FN u64 warp_maximum(u64 x) {
#if __CUDA_ARCH__ >= 800
  const u32 high = __reduce_max_sync(~0U, static_cast<u32>(x >> 32));
  return u64{high} << 32 | __reduce_max_sync(~0U, x >> 32 == high ? static_cast<u32>(x) : 0);
#else
  for (int distance = 16; distance > 0; distance /= 2)
    x = op::maximum<u64>(x, __shfl_xor_sync(~0U, x, distance));
  return x;
#endif
}

/// Rises with LAPACK's measure of a pivot, to 20 bits or more, and is 0 only for 0.
template <class T>
INGOT_FN u32 magnitude_bits(T x) {
  if constexpr (is_complex<T>) {
    return magnitude_bits(libm::fabs(x.re) + libm::fabs(x.im));
  } else if constexpr (same<T, f32>) {
    return bit_cast<u32>(x) & 0x7fffffffU;
  } else {
    return (static_cast<u32>(bit_cast<u64>(x) >> 32) & 0x7fffffffU) + (x != 0 ? 1 : 0);
  }
}

template <class T>
struct leaf_elimination : leaf {
  static constexpr int threads = leaf_threads;
  static constexpr int width = leaf_width(sizeof(T));
  static constexpr int held = rows_per_thread(sizeof(T));
  static constexpr int warps = threads / 32;
  static constexpr int words = letter_words(sizeof(T)) - 4;
  static constexpr u32 last_place = (1U << place_bits) - 1;

  /// Of equal magnitudes, the earliest row wins.
  INGOT_FN u64 bid_for(T x, int place) const {
    return u64{magnitude_bits(x)} << 32 | (last_place - place) << tag_bits | tag;
  }
  static INGOT_FN int place_of(u64 bid) { return last_place - (static_cast<u32>(bid) >> tag_bits); }
  INGOT_FN bool has_come(u64 word) const { return (word & ((1U << tag_bits) - 1)) == tag; }
  INGOT_FN u64* letter(int column, int block) const {
    return mail + (column * gridDim.x + block) * letter_words(sizeof(T));
  }

  /// A warp posts its block's bid and row.
  INGOT_FN void post_letter(int column, u64 bid, const u32* row) const {
    u64* to = letter(column, blockIdx.x);
    INGOT_UNROLL
    for (int i = 0; i < words; i += 32)
      post(to + i + threadIdx.x % 32, u64{row[i + threadIdx.x % 32]} << 32 | tag);
    if (threadIdx.x % 32 == 0) post(to + words, bid);
  }

  /// A lane's words of one letter, and then its bid.
  using letter_part = pack<u64, words / 32 + 1>;

  INGOT_FN bool try_to_read(const u64* from, letter_part& got) const {
    bool whole = true;
    INGOT_UNROLL
    for (int i = 0; i <= words / 32; ++i)
      got.at[i] = peek(from + 32 * i + (32 * i < words ? threadIdx.x % 32 : 0));
    INGOT_UNROLL
    for (int i = 0; i <= words / 32; ++i) whole = whole && has_come(got.at[i]);
    return whole;
  }

  /// The warps share out the letters, and read rows with their bids to save a second trip to memory. Each
  /// keeps its best row, with zeros in the columns that are done, and returns its bid.
  INGOT_FN u64 read_letters(int column, int bidders, u32* row) const {
    constexpr int bid = words / 32;
    constexpr int at_once = 2 / held;
    letter_part best{};
    for (int block = threadIdx.x / 32; block < bidders; block += at_once * warps) {
      letter_part got[2] = {};
      const bool has_second = at_once == 2 && block + warps < bidders;
      for (bool whole = false; !whole;) {
        whole = try_to_read(letter(column, block), got[0]);
        if (has_second) whole &= try_to_read(letter(column, block + warps), got[1]);
      }
      if (got[0].at[bid] > best.at[bid]) best = got[0];
      if (got[1].at[bid] > best.at[bid]) best = got[1];
    }
    INGOT_UNROLL
    for (int i = 0; i < bid; ++i) {
      const int word = 32 * i + threadIdx.x % 32;
      row[word] = word < (width - column) * (words / width) ? best.at[i] >> 32 : 0;
    }
    return best.at[bid];
  }

  INGOT_FN void operator()() const {
    __shared__ u64 own_bids[warps];
    __shared__ u64 read_bids[warps];
    __shared__ __align__(16) pack<T, width> own_row;
    __shared__ __align__(16) pack<T, width> read_rows[warps];
    __shared__ int partners[width];
    const int warp = threadIdx.x / 32;
    const int bidders = (rows - 1) / (threads * held) + 1;
    T* const first = static_cast<T*>(matrix) + own_column * column_stride;

    // Each step turns the rows left by one, so that the current column is always the first.
    pack<T, width> row[held];
    int place[held];
    INGOT_UNROLL
    for (int r = 0; r < held; ++r) {
      place[r] = (blockIdx.x * held + r) * threads + threadIdx.x;
      if (place[r] >= rows) place[r] = -1;
      const T* from = first + place[r];
      INGOT_UNROLL
      for (int i = 0; i < width; ++i, from += column_stride)
        row[r].at[i] = place[r] >= 0 && i < count ? *from : T{};
    }

    for (int column = 0; column < count; ++column) {
      u64 bids[held];
      u64 best = tag;
      INGOT_UNROLL
      for (int r = 0; r < held; ++r) {
        bids[r] = place[r] >= column ? bid_for(row[r].at[0], place[r]) : 0;
        best = op::maximum(best, bids[r]);
      }
      best = warp_maximum(best);
      if (threadIdx.x % 32 == 0) own_bids[warp] = best;
      __syncthreads();
      const u64 of_block = warp_maximum(own_bids[threadIdx.x % warps]);
      // A block whose rows have all been pivots bids nothing.
      if (best == of_block && (best != tag || warp == 0) && blockIdx.x < bidders) {
        INGOT_UNROLL
        for (int r = 0; r < held; ++r) {
          if (bids[r] == best) own_row = row[r];
        }
        __syncwarp();
        post_letter(column, best, reinterpret_cast<const u32*>(&own_row));
      }
      best = read_letters(column, bidders, reinterpret_cast<u32*>(&read_rows[warp]));
      if (threadIdx.x % 32 == 0) read_bids[warp] = best;
      __syncthreads();

      best = read_bids[threadIdx.x % warps];
      const u64 winner = warp_maximum(best);
      const T* pivot_row = read_rows[__ffs(__ballot_sync(~0U, best == winner)) - 1].at;
      const int partner = place_of(winner);
      const bool is_zero = winner >> 32 == 0;
      if (threadIdx.x == 0) partners[column] = partner;
      if (is_zero && threadIdx.x == 0 && blockIdx.x == 0 && *code == 0) *code = first_row + column + 1;

      T factor[held];
      T last[held];
      INGOT_UNROLL
      for (int r = 0; r < held; ++r) {
        place[r] = place[r] == partner ? column : place[r] == column ? partner : place[r];
        factor[r] = {};
        last[r] = row[r].at[0];
        if (place[r] > column && !is_zero) last[r] = factor[r] = op::divide(row[r].at[0], pivot_row[0]);
      }
      INGOT_UNROLL
      for (int i = 1; i < width; ++i) {
        INGOT_UNROLL
        for (int r = 0; r < held; ++r)
          row[r].at[i - 1] = op::multiply_add(op::negative(factor[r]), pivot_row[i], row[r].at[i]);
      }
      INGOT_UNROLL
      for (int r = 0; r < held; ++r) row[r].at[width - 1] = last[r];
    }

    INGOT_UNROLL
    for (int r = 0; r < held; ++r) {
      T* to = first + place[r] + (count - width) * column_stride;
      INGOT_UNROLL
      for (int i = 0; i < width; ++i) {
        const int column = i + count - width;
        if (place[r] >= 0 && column >= 0) *to = row[r].at[i];
        to += column_stride;
      }
    }
    __syncthreads();
    if (blockIdx.x == 0 && threadIdx.x < count) pivots[threadIdx.x] = first_row + partners[threadIdx.x] + 1;
    exchange_rows<T, width, threads, 32>(*this, partners);
  }
};

}  // namespace ingot::kernel::blocked
