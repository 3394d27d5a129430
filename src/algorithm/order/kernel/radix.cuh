// A least-significant-digit radix sort of each row: one kernel counts every digit, and then each pass reads
// and writes the data once, with tiles learning their offsets from the tiles before them ("onesweep").
namespace ingot::kernel::order {

template <class Word>
INGOT_FN u32 digit_of(Word key, int pass) {
  if constexpr (sizeof(Word) == 8) return static_cast<u32>(key >> (pass * radix_bits)) % radix_digits;
  return __byte_perm(static_cast<u32>(key), 0, 0x4440 + pass);
}

template <class Map, class Offset, int Threads, int Items>
INGOT_FN void radix_count(const radix_count_arguments& a) {
  using word = typename Map::word;
  constexpr int passes = sizeof(word);
  constexpr int bins = passes * radix_digits;
  __shared__ u32 counts[bins];
  for (int bin = threadIdx.x; bin < bins; bin += Threads) counts[bin] = 0;
  __syncthreads();

  const Map map(a.rows.rule);
  const i64 row = blockIdx.x / static_cast<u32>(a.parts);
  const word* source = static_cast<const word*>(a.rows.data) + row * a.rows.length;
  for_each_tile<Threads, Items>(source, a.rows.length, blockIdx.x - row * a.parts, a.parts,
                                [&](const word* words, i64, int valid) {
                                  INGOT_UNROLL
                                  for (int i = 0; i < Items; ++i) {
                                    if (i >= valid) break;
                                    const word key = map.key(words[i]);
                                    INGOT_UNROLL
                                    for (int pass = 0; pass < passes; ++pass) {
                                      atomicAdd(&counts[pass * radix_digits + digit_of(key, pass)], 1U);
                                    }
                                  }
                                });
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += Threads) {
    if (counts[bin] != 0) atomicAdd(static_cast<Offset*>(a.counts) + row * bins + bin, Offset{counts[bin]});
  }
}

/// The lanes whose digit is this lane's. In this form the compiler tests all the bits with one instruction.
INGOT_FN u32 lanes_with(u32 digit) {
  u32 lanes = all_lanes;
  INGOT_UNROLL
  for (int bit = 0; bit < radix_bits; ++bit) {
    u32 agreeing;
    asm volatile(
        "{ .reg .pred set; .reg .b32 bit; and.b32 bit, %1, %2; setp.ne.u32 set, bit, 0;"
        "vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
        : "=r"(agreeing)
        : "r"(digit), "r"(1U << bit));
    lanes &= agreeing;
  }
  return lanes;
}

/// What one tile tells later ones about one digit: nothing yet, its own count, or where its elements end.
template <class Offset>
struct digit_progress {
  static constexpr Offset counted = Offset{1} << (bit_count<Offset> - 2);
  static constexpr Offset placed = 2 * counted;

  volatile Offset* own;

  INGOT_FN void tell(Offset state, Offset value) const { *own = state | value; }

  /// Where this tile's elements start. Tiles finish far more often than one trip to memory takes, so it
  /// asks about several at once.
  INGOT_FN Offset look_back(int earlier_tiles) const {
    constexpr int window = 4;
    Offset start = 0;
    for (const volatile Offset* from = own;; from -= window * radix_digits, earlier_tiles -= window) {
      Offset seen[window];
      INGOT_UNROLL
      for (int i = 0; i < window; ++i) seen[i] = i < earlier_tiles ? from[-(i + 1) * radix_digits] : placed;
      INGOT_UNROLL
      for (int i = 0; i < window; ++i) {
        while (seen[i] == 0) seen[i] = from[-(i + 1) * radix_digits];
        start += seen[i] % counted;
        if (seen[i] >= placed) return start;
      }
    }
  }
};

template <class Map, class Payload, class Offset, int Threads, int Items>
struct radix_tile {
  using word = typename Map::word;
  static constexpr bool has_payload = !same<Payload, nothing>;
  static constexpr int warps = Threads / 32;
  static constexpr int size = Threads * Items;

  struct storage {
    /// For each warp and digit: first a count, then the next free slot.
    u32 slots[warps][radix_digits];
    /// From a slot to a place in the row, for each digit.
    Offset shifts[radix_digits];
    Offset totals[2][warps];
    u32 ticket;
    alignas(8) word words[size];
    Payload payloads[has_payload ? size : 1];
  };

  const radix_pass_arguments& a;
  storage& shared = *dynamic_shared<storage>();
  const Map map{a.call.rows.rule};
  const u32 lane = threadIdx.x % 32;
  u32* const own_slots = shared.slots[threadIdx.x / 32];
  const u32 first_slot = threadIdx.x / 32 * (32 * Items) + lane;
  word words[Items];
  Payload payloads[Items];

  INGOT_FN u32 digit(word bits) const { return digit_of(map.key(bits), a.pass); }

  /// Tiles are numbered as they start, so that each waits only for tiles that are already running.
  INGOT_FN void run() {
    Offset* progress = static_cast<Offset*>(a.progress);
    if (threadIdx.x == 0) shared.ticket = atomicAdd(progress + i64{gridDim.x} * radix_digits, Offset{1});
    INGOT_UNROLL
    for (int i = 0; i < radix_digits; i += 32) own_slots[i + lane] = 0;
    __syncthreads();
    const u32 ticket = shared.ticket;
    const u32 row = ticket / a.tiles_per_row;
    const u32 tile = ticket % a.tiles_per_row;
    const i64 origin = row * a.call.rows.length;
    const i64 start = i64{tile} * size;
    const auto valid = static_cast<u32>(lesser<i64>(a.call.rows.length - start, size));

    if (valid == size) {
      load<true>(origin, start, valid);
    } else {
      load<false>(origin, start, valid);
    }
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) atomicAdd(&own_slots[digit(words[i])], 1U);
    __syncthreads();

    // From here each of the first threads also looks after one digit.
    const bool has_digit = threadIdx.x < radix_digits;
    const digit_progress<Offset> state{progress + i64{ticket} * radix_digits + threadIdx.x};
    u32 count = 0;
    if (has_digit) {
      INGOT_UNROLL
      for (int warp = 0; warp < warps; ++warp) count += shared.slots[warp][threadIdx.x];
      if (tile > 0) state.tell(state.counted, count);
    }
    const auto first = static_cast<u32>(sum_before<Offset>(count, shared.totals[0]));
    Offset place = 0;
    if (tile == 0) {
      const Offset* counts =
          static_cast<const Offset*>(a.counts) + (i64{row} * sizeof(word) + a.pass) * radix_digits;
      place = sum_before<Offset>(has_digit ? counts[threadIdx.x] : 0, shared.totals[1]);
      if (has_digit) state.tell(state.placed, place + count);
    }
    if (has_digit) {
      u32 next = first;
      INGOT_UNROLL
      for (int warp = 0; warp < warps; ++warp) {
        const u32 taken = shared.slots[warp][threadIdx.x];
        shared.slots[warp][threadIdx.x] = next;
        next += taken;
      }
    }
    __syncthreads();

    group_by_digit();
    if (has_digit) {
      if (tile > 0) {
        place = state.look_back(tile);
        state.tell(state.placed, place + count);
      }
      shared.shifts[threadIdx.x] = place - first;
    }
    __syncthreads();
    if (valid == size) {
      store<true>(origin, valid);
    } else {
      store<false>(origin, valid);
    }
  }

  /// A row's last tile is filled with the last key, which stays behind everything real.
  template <bool Full>
  INGOT_FN void load(i64 origin, i64 start, u32 valid) {
    const word* source = static_cast<const word*>(a.call.rows.data) + origin + start + first_slot;
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      words[i] = Full || first_slot + 32 * i < valid ? source[32 * i] : map.bits(Map::last_key);
    }
    if constexpr (has_payload) {
      if (a.call.payload != nullptr) {
        const Payload* carried = static_cast<const Payload*>(a.call.payload) + origin + start + first_slot;
        INGOT_UNROLL
        for (int i = 0; i < Items; ++i) {
          payloads[i] = Full || first_slot + 32 * i < valid ? carried[32 * i] : Payload{};
        }
      } else if constexpr (is_integer<Payload>) {
        INGOT_UNROLL
        for (int i = 0; i < Items; ++i) payloads[i] = static_cast<Payload>(start + first_slot + 32 * i);
      }
    }
  }

  INGOT_FN void group_by_digit() {
    const u32 earlier_lanes = (1U << lane) - 1;
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      const u32 own = digit(words[i]);
      const u32 peers = lanes_with(own);
      const u32 slot = own_slots[own] + __popc(peers & earlier_lanes);
      __syncwarp();
      if (peers >> lane == 1) own_slots[own] = slot + 1;
      __syncwarp();
      shared.words[slot] = words[i];
      if constexpr (has_payload) shared.payloads[slot] = payloads[i];
    }
  }

  template <bool Full>
  INGOT_FN void store(i64 origin, u32 valid) const {
    word* sorted = address_of<word>(a.call.sorted, origin);
    Payload* moved = address_of<Payload>(a.call.sorted_payload, origin);
    i64* widened = address_of<i64>(a.call.sorted_payload, origin);
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      const u32 slot = i * Threads + threadIdx.x;
      if (!Full && slot >= valid) break;
      const word bits = shared.words[slot];
      const Offset place = shared.shifts[digit(bits)] + slot;
      if (!has_payload || a.call.sorted != nullptr) sorted[place] = bits;
      if constexpr (same<Payload, u32>) {
        if (a.widen) {
          widened[place] = shared.payloads[slot];
          continue;
        }
      }
      if constexpr (has_payload) moved[place] = shared.payloads[slot];
    }
  }
};

template <class Map, class Payload, class Offset, int Threads, int Items>
INGOT_FN void radix_pass(const radix_pass_arguments& a) {
  radix_tile<Map, Payload, Offset, Threads, Items>{a}.run();
}

}  // namespace ingot::kernel::order
