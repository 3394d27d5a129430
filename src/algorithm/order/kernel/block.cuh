// What the kernels of this folder share. NVRTC gets the files as one text, in the order of CMakeLists.txt.
namespace ingot::kernel::order {

inline constexpr u32 all_lanes = 0xffffffffU;

/// The payload of a sort that has none.
struct nothing {};

struct alignas(8) two_words {
  u64 low;
  u64 high;
};

template <class T>
INGOT_FN T* dynamic_shared() {
  extern __shared__ __align__(16) u8 shared_bytes[];
  return reinterpret_cast<T*>(shared_bytes);
}

template <class T>
INGOT_FN T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
INGOT_FN T greater(T a, T b) {
  return b < a ? a : b;
}

/// The sum of `value` over the threads before this one. Every thread of the block calls it, and `totals` has
/// a place for each warp.
template <class T>
INGOT_FN T sum_before(T value, T* totals) {
  const u32 lane = threadIdx.x % 32;
  const u32 warp = threadIdx.x / 32;
  T sum = value;
  INGOT_UNROLL
  for (u32 step = 1; step < 32; step *= 2) {
    const T earlier = __shfl_up_sync(all_lanes, sum, step);
    if (lane >= step) sum += earlier;
  }
  if (lane == 31) totals[warp] = sum;
  __syncthreads();
  for (u32 other = 0; other < warp; ++other) sum += totals[other];
  return sum - value;
}

/// Shares a row among `parts` blocks, in tiles of Threads * Items elements. Calls visit(words, first, valid)
/// for each of this block's tiles: words[i] is element first + i * Threads, if i < valid.
template <int Threads, int Items, class Word, class Visit>
INGOT_FN void for_each_tile(const Word* row, i64 length, i64 part, i64 parts, Visit visit) {
  constexpr int tile = Threads * Items;
  for (i64 start = part * tile; start < length; start += parts * tile) {
    const i64 first = start + threadIdx.x;
    Word words[Items];
    if (start + tile <= length) {
      INGOT_UNROLL
      for (int i = 0; i < Items; ++i) words[i] = row[first + i * Threads];
      visit(words, first, Items);
    } else {
      const int valid = (static_cast<int>(length - first) + Threads - 1) / Threads;
      INGOT_UNROLL
      for (int i = 0; i < Items; ++i) words[i] = i < valid ? row[first + i * Threads] : Word{0};
      visit(words, first, valid);
    }
  }
}

}  // namespace ingot::kernel::order
