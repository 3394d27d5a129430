// Selection with no host in the loop. A sorted sample brackets the rank; one pass over the row counts what is
// below the bracket and sets aside what is in it; histograms of those few then close in on the key. If the
// bracket misses or holds too much, the same histograms read the whole row, so the answer is always exact.
//
// Head is true for the first k of a row. Ties at the k-th key are then settled by closing in on a position.
namespace ingot::kernel::order {

/// Whether this block is the last of a row's `parts` to get here. If so, it can read what the others wrote.
INGOT_FN bool is_last_block(search& state, u32 parts) {
  __threadfence();
  __syncthreads();
  const bool last = __syncthreads_or(threadIdx.x == 0 && atomicInc(&state.arrivals, parts - 1) == parts - 1);
  __threadfence();
  return last;
}

template <class T>
INGOT_FN T fresh(const T& value) {
  return *static_cast<const volatile T*>(&value);
}

/// One block's part in the search of one row.
template <class Map, bool Head, int Threads, int Items>
struct row_search {
  using word = typename Map::word;
  /// Holds a key or a position.
  using measure = wrapping<word>;

  const search_arguments& a;
  const Map map{a.rows.rule};
  const i64 row = blockIdx.x / a.parts;
  const u32 part = blockIdx.x % a.parts;
  search& state = a.states[row];
  const word* const source = static_cast<const word*>(a.rows.data) + row * a.rows.length;
  word* const candidates = static_cast<word*>(a.candidates) + row * a.capacity;
  u32* const candidate_positions = a.candidate_positions + row * a.capacity;

  INGOT_FN word sample_key(i64 index) const {
    if (index < 0) return 0;
    if (index >= a.sample_size) return Map::last_key;
    return map.key(static_cast<const word*>(a.sample)[row * a.sample_size + index]);
  }

  INGOT_FN void finish(measure key, measure next_key) const {
    word* found = static_cast<word*>(a.found) + 2 * row;
    found[0] = map.bits(static_cast<word>(key));
    found[1] = map.bits(static_cast<word>(next_key));
    state.stage = search_stage::done;
  }

  /// The key is in [low, high], at `rank` among the keys there.
  INGOT_FN void continue_with(measure low, measure high, u32 rank) const {
    state.rank = rank;
    state.low = low;
    state.high = high;
    if (low != high) return;
    if (!Head) return finish(low, low);
    state.stage = search_stage::positions;
    state.key = low;
    state.low = 0;
    state.high = a.rows.length - 1;
  }

  INGOT_FN void filter() const {
    __shared__ word staged[Threads * Items];
    __shared__ u16 staged_slots[Head ? Threads * Items : 1];
    __shared__ u32 staged_count;
    __shared__ u32 destination;
    __shared__ u32 block_below;
    if (threadIdx.x == 0) staged_count = block_below = 0;
    __syncthreads();

    const measure low = sample_key(a.bracket.first);
    const measure high = sample_key(a.bracket.last);
    u32 below = 0;
    measure greatest = 0;
    for_each_tile<Threads, Items>(
        source, a.rows.length, part, a.parts, [&](const word* words, i64 first, int valid) {
          u32 inside = 0;
          INGOT_UNROLL
          for (int i = 0; i < Items; ++i) {
            if (i >= valid) break;
            const measure key = map.key(words[i]);
            if (!Head) below += key < low;
            if (!Head && Map::floating) greatest = greater(greatest, key);
            if (key - low <= high - low) inside |= 1U << i;
          }
          if (inside != 0) {
            u32 slot = atomicAdd(&staged_count, __popc(inside));
            INGOT_UNROLL
            for (int i = 0; i < Items; ++i) {
              if ((inside >> i & 1) == 0) continue;
              if (Head) staged_slots[slot] = i * Threads + threadIdx.x;
              staged[slot++] = words[i];
            }
          }
          if (!__syncthreads_or(inside != 0)) return;
          const u32 count = staged_count;
          if (threadIdx.x == 0) destination = atomicAdd(&state.inside, count);
          __syncthreads();
          if (threadIdx.x == 0) staged_count = 0;
          const u32 start = destination;
          for (u32 i = threadIdx.x; i < count && start + count <= a.capacity; i += Threads) {
            candidates[start + i] = staged[i];
            if (Head)
              candidate_positions[start + i] = static_cast<u32>(first) - threadIdx.x + staged_slots[i];
          }
          __syncthreads();
        });
    if (below != 0) atomicAdd(&block_below, below);
    if (Map::is_nan(static_cast<word>(greatest))) atomicOr(&state.has_nan, 1U);
    __syncthreads();
    if (threadIdx.x == 0 && block_below != 0) atomicAdd(&state.below, block_below);

    if (!is_last_block(state, a.parts) || threadIdx.x != 0) return;
    if (fresh(state.has_nan) != 0) return finish(Map::last_key, Map::last_key);
    below = fresh(state.below);
    const u32 inside = fresh(state.inside);
    if (a.rank < below || a.next_rank >= below + inside) return continue_with(0, Map::last_key, a.rank);
    state.has_candidates = inside <= a.capacity;
    continue_with(low, high, a.rank - below);
  }

  /// Blocks for each row after the filter. A small set of candidates leaves most with nothing to do.
  INGOT_FN u32 busy_parts() const {
    return state.has_candidates ? lesser(a.parts, state.inside / (4 * Threads * Items) + 1) : a.parts;
  }

  /// Calls visit(bits, key, position) on this block's share of what is still in question. `position` is a
  /// function, since few are wanted.
  template <class Visit>
  INGOT_FN void for_each_remaining(u32 parts, Visit visit) const {
    const bool filtered = state.has_candidates;
    for_each_tile<Threads, Items>(filtered ? candidates : source, filtered ? state.inside : a.rows.length,
                                  part, parts, [&](const word* words, i64 first, int valid) {
                                    INGOT_UNROLL
                                    for (int i = 0; i < Items; ++i) {
                                      if (i >= valid) break;
                                      const auto at = static_cast<u32>(first) + i * Threads;
                                      visit(words[i], measure{map.key(words[i])},
                                            [&] { return filtered ? candidate_positions[at] : at; });
                                    }
                                  });
  }

  INGOT_FN void narrow() const {
    const u32 parts = busy_parts();
    if (part >= parts) return;
    const search before = state;
    if (before.stage == search_stage::done) return;
    if (!Head && before.stage == search_stage::split) return find_neighbours(parts);

    __shared__ u32 counts[search_bins];
    for (int bin = threadIdx.x; bin < search_bins; bin += Threads) counts[bin] = 0;
    __syncthreads();
    const auto low = static_cast<measure>(before.low);
    const auto span = static_cast<measure>(before.high - before.low);
    const int shift = greater(0, 64 - __clzll(span) - search_bits);
    const bool by_position = Head && before.stage == search_stage::positions;
    for_each_remaining(parts, [&](word, measure key, auto position) {
      if (by_position && key != static_cast<measure>(before.key)) return;
      const measure offset = (by_position ? position() : key) - low;
      if (offset <= span) atomicAdd(&counts[offset >> shift], 1U);
    });
    __syncthreads();

    if (parts > 1) {
      u32* totals = a.histograms + row * search_bins;
      for (int bin = threadIdx.x; bin < search_bins; bin += Threads) {
        if (counts[bin] != 0) atomicAdd(&totals[bin], counts[bin]);
      }
      if (!is_last_block(state, parts)) return;
      for (int bin = threadIdx.x; bin < search_bins; bin += Threads)
        counts[bin] = atomicExch(&totals[bin], 0);
      __syncthreads();
    }
    choose_bin(before, counts, shift);
  }

  INGOT_FN void choose_bin(const search& before, const u32* counts, int shift) const {
    constexpr int own_bins = search_bins / Threads;
    __shared__ u32 warp_totals[Threads / 32];
    u32 bin = threadIdx.x * own_bins;
    u32 own = 0;
    for (int i = 0; i < own_bins; ++i) own += counts[bin + i];
    u32 rank = before.rank - sum_before(own, warp_totals);
    if (rank >= own) return;
    for (; rank >= counts[bin]; ++bin) rank -= counts[bin];

    const auto low = static_cast<measure>(before.low + (u64{bin} << shift));
    const auto high = static_cast<measure>(low + lesser(before.high - low, (u64{1} << shift) - 1));
    if (rank + 1 < counts[bin] || (!Head && a.next_rank == a.rank)) {
      if (Head && before.stage == search_stage::positions) {
        state.rank = rank;
        state.low = low;
        state.high = high;
      } else {
        continue_with(low, high, rank);
      }
    } else if (Head) {
      const bool by_position = before.stage == search_stage::positions;
      state.key = by_position ? before.key : high;
      state.high = by_position ? high : a.rows.length;
      state.stage = search_stage::done;
    } else if (shift == 0) {
      u32 next_bin = bin + 1;
      while (counts[next_bin] == 0) ++next_bin;
      finish(low, low + (next_bin - bin));
    } else {
      state.key = high;
      state.stage = search_stage::split;
    }
  }

  /// The two ranks lie on either side of state.key: they are the nearest keys to it.
  INGOT_FN void find_neighbours(u32 parts) const {
    const auto split = static_cast<measure>(state.key);
    neighbours<measure> nearest;
    for_each_remaining(parts, [&](word, measure key, auto) { nearest.consider(key, split); });
    nearest = {warp_max(nearest.lower), warp_max(nearest.inverted_upper)};
    if (threadIdx.x % 32 == 0) {
      atomicMax(&state.nearest[0], nearest.lower);
      atomicMax(&state.nearest[1], nearest.inverted_upper);
    }
    if (is_last_block(state, parts) && threadIdx.x == 0) {
      finish(static_cast<measure>(fresh(state.nearest[0])), static_cast<measure>(~fresh(state.nearest[1])));
    }
  }

  /// Writes the head of the row, in no order.
  INGOT_FN void collect() const {
    const u32 parts = busy_parts();
    if (part >= parts) return;
    const auto last_key = static_cast<measure>(state.key);
    const auto last_position = static_cast<u32>(state.high);
    const i64 origin = row * (a.rank + 1);
    for_each_remaining(parts, [&](word bits, measure key, auto position) {
      if (key > last_key || (key == last_key && position() > last_position)) return;
      const i64 at = origin + atomicAdd(&state.collected, 1U);
      static_cast<word*>(a.found)[at] = bits;
      a.found_positions[at] = position();
    });
  }
};

template <class Map, bool Head, search_step Step, int Threads, int Items>
INGOT_FN void search_rows(const search_arguments& a) {
  if constexpr (Step == search_step::sample) {
    using word = typename Map::word;
    const i64 row = blockIdx.x / static_cast<u32>(a.sample_size / Threads);
    const i64 at = i64{blockIdx.x} * Threads + threadIdx.x;
    const i64 position = sample_position(at - row * a.sample_size, a.rows.length / a.sample_size);
    static_cast<word*>(a.sample)[at] = static_cast<const word*>(a.rows.data)[row * a.rows.length + position];
  } else {
    const row_search<Map, Head, Threads, Items> block{a};
    if constexpr (Step == search_step::filter) block.filter();
    if constexpr (Step == search_step::narrow) block.narrow();
    if constexpr (Step == search_step::collect) block.collect();
  }
}

}  // namespace ingot::kernel::order
