#pragma once

#include "sparse/kernel/product_terms.hpp"

// Work in which each item needs the results of some earlier ones. Item number position * width + column
// needs only items of its own column. A task says what is done:
//
//   state begin(position, column)   its `count` says how many results it needs
//   link look(state, k)             its `position` says whose result is the k-th
//   void absorb(state&, link, result)   is called for each, in order
//   result finish(state)
//
// For sweep's own kernel absorb() changes only the state's `total`, and combine() joins totals that began
// from zero.
namespace ingot::kernel::trisolve {

using spmv::load;
using spmv::store;
using spmv::term;

#ifdef __CUDACC__
using spmv::own_lane;
using spmv::warp_size;

// On the GPU, memory for results starts with every bit set. Each word then shows by itself whether it has
// been written, so no flag or fence is needed. As a number that word is a NaN, and stays one if it must be
// posted with a bit less.
template <class T>
using posted_word = choose<sizeof(T) == 4, u32, u64>;
template <class T>
using posted_words = pack<posted_word<T>, sizeof(T) / sizeof(posted_word<T>)>;

template <class T>
INGOT_FN T peek(const T* address) {
  posted_words<T> words;
  const auto* next = reinterpret_cast<const volatile posted_word<T>*>(address);
  for (auto& word : words.at) word = *next++;
  return bit_cast<T>(words);
}

template <class T>
INGOT_FN bool is_posted(T value) {
  bool all = true;
  for (const auto word : bit_cast<posted_words<T>>(value).at) all &= ~word != 0;
  return all;
}
#endif

template <class T>
INGOT_FN void post(T* address, T value) {
#ifdef __CUDACC__
  auto* next = reinterpret_cast<volatile posted_word<T>*>(address);
  for (const auto word : bit_cast<posted_words<T>>(value).at) *next++ = ~word == 0 ? word - 1 : word;
#else
  *address = value;
#endif
}

/// Waits until the value has been posted. On the CPU it must have been.
template <class T>
INGOT_FN T posted(const T* address) {
#ifdef __CUDACC__
  T value = peek(address);
  while (!is_posted(value)) value = peek(address);
  return value;
#else
  return *address;
#endif
}

struct blank_words {
  static constexpr const char* source = "sparse/kernel/triangular_sweep.hpp";
  u32* words;
  i64 count;

  INGOT_FN void operator()(i64 group) const {
    if (4 * group + 4 <= count) return store(words + 4 * group, pack<u32, 4>{{~0U, ~0U, ~0U, ~0U}});
    for (i64 at = 4 * group; at < count; ++at) words[at] = ~0U;
  }
};

/// A thread waits for `Batch` results at a time.
template <class Task, int Batch = 1>
struct sweep {
  static constexpr const char* source = Task::source;
  static constexpr int threads = 256;
  using result = typename Task::result;
  using state = typename Task::state;
  using link = typename Task::link;

  Task task;
  i64 positions;
  i64 width;
  result* results;
  /// The last group of items that a block has taken; at first -1. As groups are taken in order, whatever a
  /// thread waits for belongs to a block that is running.
  unsigned long long* taken;

  INGOT_FN void run_alone(i64 position, i64 column) const {
    state work = task.begin(position, column);
    for (i64 k = 0; k < work.count; ++k) {
      const link needed = task.look(work, k);
      task.absorb(work, needed, posted(results + needed.position * width + column));
    }
    post(results + position * width + column, task.finish(work));
  }

#ifdef __CUDACC__
  /// The whole block calls it.
  INGOT_FN i64 take_group() const {
    __shared__ i64 group;
    __syncthreads();
    if (threadIdx.x == 0) group = atomicAdd(taken, 1) + 1;
    __syncthreads();
    return group;
  }

  static constexpr int each_helper = 4;
  /// While a thread has more results than this left to absorb, its warp does it.
  static constexpr int helping = each_helper * warp_size;

  /// The block's own results are also in shared memory, which makes chains several times as quick.
  struct board {
    const result* all;
    const result* own;
    i64 first;

    INGOT_FN const result* at(i64 item) const { return item < first ? all + item : own + (item - first); }
  };

  /// Absorbs `helping` of the owner's results, from number `first`, if all are there.
  INGOT_FN bool help(const board& known, int owner, state& work, i64 first, i64 column) const {
    state share = from_lane(work, owner);
    share.total = {};
    first = from_lane(first, owner) + own_lane();
    column = from_lane(column, owner);
    link links[each_helper];
    result values[each_helper];
    INGOT_UNROLL
    for (int i = 0; i < each_helper; ++i)
      links[i] = task.look(share, spmv::greater<i64>(first + i * warp_size, 0));
    INGOT_UNROLL
    for (int i = 0; i < each_helper; ++i) values[i] = peek(known.at(links[i].position * width + column));
    bool all = true;
    INGOT_UNROLL
    for (int i = 0; i < each_helper; ++i) {
      all &= is_posted(values[i]);
      if (first + i * warp_size >= 0) task.absorb(share, links[i], values[i]);
    }
    if (!__all_sync(whole_warp, all)) return false;
    for (int step = 1; step < warp_size; step *= 2) {
      share.total = Task::combine(share.total, from_lane(share.total, own_lane() ^ step));
    }
    if (own_lane() == owner) work.total = Task::combine(work.total, share.total);
    return true;
  }

  /// The lanes of a warp may need each other, so none waits by itself: all go round one loop.
  INGOT_FN void run(const board& known, result* own) const {
    const i64 item = known.first + threadIdx.x;
    const i64 position = width == 1 ? item : item / width;
    const i64 column = item - position * width;
    bool busy = position < positions;
    state work{};
    if (busy) work = task.begin(position, column);
    // The last batch is a full one, since the last results to come are mostly the last in a row.
    decltype(work.count) next = work.count == 0 ? -Batch : -(-work.count & (Batch - 1));
    link links[Batch];
    const result* places[Batch];
    result values[Batch];
    u32 awaited = 0;
    for (int idle = 0; __any_sync(whole_warp, busy); ++idle) {
      bool moved = false;
      const bool needs_help = busy && work.count - next > helping;
      if (const int owner = __ffs(__ballot_sync(whole_warp, needs_help)) - 1; owner >= 0) {
        moved = help(known, owner, work, next, column);
        if (moved && own_lane() == owner) next += helping;
      }
      if (busy && !needs_help) {
        if (awaited == 0) {
          INGOT_UNROLL
          for (int i = 0; i < Batch; ++i) {
            if (next + i < 0) continue;
            links[i] = task.look(work, next + i);
            awaited |= 1U << i;
          }
          INGOT_UNROLL
          for (int i = 0; i < Batch; ++i) {
            if (next + i >= 0) places[i] = known.at(links[i].position * width + column);
          }
        }
        INGOT_UNROLL
        for (int i = 0; i < Batch; ++i) {
          if (awaited >> i & 1) values[i] = peek(places[i]);
        }
        INGOT_UNROLL
        for (int i = 0; i < Batch; ++i) {
          if ((awaited >> i & 1) && is_posted(values[i])) awaited ^= 1U << i;
        }
        if (awaited == 0) {
          INGOT_UNROLL
          for (int i = 0; i < Batch; ++i) {
            if (next + i >= 0) task.absorb(work, links[i], values[i]);
          }
          next += Batch;
          moved = true;
          busy = next < work.count;
          if (!busy) {
            const result found = task.finish(work);
            post(own, found);
            post(results + item, found);
          }
        }
      }
      // A warp that is far from its turn leaves the multiprocessor to those that are not.
      if (__any_sync(whole_warp, moved)) idle = 0;
      if (idle > 4) __nanosleep(100);
    }
  }

  INGOT_FN void operator()() const {
    alignas(16) __shared__ result own[threads];
    for (;;) {
      const i64 first = take_group() * threads;
      if (first >= positions * width) return;
      memset(own + threadIdx.x, -1, sizeof(result));
      __syncthreads();
      run({results, own, first}, own + threadIdx.x);
    }
  }
#else
  /// Everything that these positions need, beyond each other, must be done.
  void operator()(i64 first, i64 end) const {
    const sweep local = *this;
    for (i64 position = first; position < end; ++position) {
      for (i64 column = 0; column < local.width; ++column) local.run_alone(position, column);
    }
  }
#endif
};

}  // namespace ingot::kernel::trisolve
