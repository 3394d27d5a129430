// Selection from rows that fit in registers. The key at the rank is built bit by bit, by counting the keys
// below each guess, until a guess happens to part the rank from the next. A warp takes a short row, and a
// block a longer one.
namespace ingot::kernel::order {

template <class Map, int Warps, int Threads, int Items>
struct held_row {
  using word = typename Map::word;
  using measure = wrapping<word>;

  const selection& a;
  const Map map{a.rows.rule};
  const u32 lane = threadIdx.x % 32;
  const u32 warp = threadIdx.x / 32 % Warps;
  const i64 row = i64{blockIdx.x} * (Threads / 32 / Warps) + threadIdx.x / 32 / Warps;
  const u32 first_column = warp * 32 * Items + lane;
  const word* const source = address_of<const word>(a.rows.data, row* a.rows.length + first_column);
  const int remaining = static_cast<int>(a.rows.length - first_column);
  /// Key i is from column first_column + 32 * i. Past the row's end it is the last key.
  measure keys[Items];
  /// Which half of the shared memory the next exchange uses, so that one barrier is enough for each.
  int turn = 0;

  /// Lane w gets the value of the row's warp w; other lanes get 0.
  template <class T>
  INGOT_FN T from_each_warp(T value) {
    __shared__ T values[2][Warps];
    turn ^= 1;
    if (lane == 0) values[turn][warp] = value;
    __syncthreads();
    return lane < Warps ? values[turn][lane] : 0;
  }

  INGOT_FN u32 row_sum(u32 value) {
    return Warps == 1 ? warp_sum(value) : warp_sum(from_each_warp(warp_sum(value)));
  }

  INGOT_FN measure row_max(measure value) {
    return Warps == 1 ? warp_max(value) : warp_max(from_each_warp(warp_max(value)));
  }

  template <class Test>
  INGOT_FN u32 own_count(Test test) const {
    u32 count = 0;
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      // One predicated addition, where the compiler would add and then select.
      asm("{ .reg .pred passes; setp.ne.u32 passes, %1, 0; @passes add.u32 %0, %0, 1; }"
          : "+r"(count)
          : "r"(u32{test(keys[i])}));
    }
    return count;
  }

  /// Returns whether this thread has a NaN.
  INGOT_FN bool load() {
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) keys[i] = 32 * i < remaining ? source[32 * i] : word{0};
    bool has_nan = false;
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      const word key = map.key(static_cast<word>(keys[i]));
      has_nan |= Map::is_nan(key);
      keys[i] = 32 * i < remaining ? key : Map::last_key;
    }
    return has_nan;
  }

  /// Exactly `below` keys are under `key`. That is one more than the rank, or else `key` is the one at the
  /// rank.
  struct boundary {
    measure key;
    u32 below;
  };

  INGOT_FN boundary bisect() {
    boundary found{0, 0};
    for (measure bit = Map::sign; bit != 0 && found.below <= a.rank; bit /= 2) {
      const measure guess = found.key | bit;
      const u32 below = row_sum(own_count([guess](measure key) { return key < guess; }));
      if (below <= a.rank + 1) found = {guess, below};
    }
    return found;
  }

  INGOT_FN void select() {
    boundary found{Map::last_key, 0};
    if (row_sum(load()) == 0) found = bisect();
    measure pair[2] = {found.key, found.key};
    if (found.below > a.rank) {
      neighbours<measure> nearest;
      INGOT_UNROLL
      for (int i = 0; i < Items; ++i) nearest.consider(keys[i], found.key - 1);
      pair[0] = row_max(nearest.lower);
      pair[1] = a.next_rank == a.rank ? pair[0] : ~row_max(nearest.inverted_upper);
    }
    if (first_column < 2) {
      static_cast<word*>(a.found)[2 * row + lane] =
          map.bits(static_cast<word>(lane == 0 ? pair[0] : pair[1]));
    }
  }

  /// Adds the elements that pass the test to the head from `slot` on, in their order, until it is full.
  template <class Test>
  INGOT_FN void append(u32 slot, Test test) {
    if (Warps > 1) {
      const u32 counts = from_each_warp(warp_sum(own_count(test)));
      slot += warp_sum(lane < warp ? counts : 0);
    }
    word* const values = address_of<word>(a.found, row * (a.rank + 1));
    i64* const positions = address_of<i64>(a.found_positions, row * (a.rank + 1));
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      const u32 passing = __ballot_sync(all_lanes, test(keys[i]));
      if (passing == 0) continue;
      const u32 own = slot + __popc(passing & ((1U << lane) - 1));
      if (test(keys[i]) && own <= a.rank) {
        values[own] = source[32 * i];
        positions[own] = first_column + 32 * i;
      }
      slot += __popc(passing);
    }
  }

  /// Writes the head of the row, with equal elements in their order.
  INGOT_FN void head() {
    load();
    const boundary found = bisect();
    append(0, [&](measure key) { return key < found.key; });
    if (found.below <= a.rank) append(found.below, [&](measure key) { return key == found.key; });
  }
};

template <class Map, bool Head, int Warps, int Threads, int Items>
INGOT_FN void bisect_rows(const selection& a) {
  held_row<Map, Warps, Threads, Items> held{a};
  if (held.row >= a.rows.count) return;
  if constexpr (Head) {
    held.head();
  } else {
    held.select();
  }
}

}  // namespace ingot::kernel::order
