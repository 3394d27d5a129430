// Sorts rows that fit in a block with a bitonic network: in registers, then across lanes, then across warps.
namespace ingot::kernel::order {

/// Each thread holds Items neighbours of a row of Width; both are powers of two.
template <class Item, int Width, int Items, int Threads>
struct bitonic_network {
  Item held[Items];
  Item* tile;

  INGOT_FN void sort() {
    sort_held<Items>();
#pragma unroll 1
    for (u32 span = 2; span <= Width / Items; span *= 2) {
      exchange<true>(span - 1, span / 2);
#pragma unroll 1
      for (u32 step = span / 4; step > 0; step /= 2) exchange<false>(step, step);
      merge_held<Items / 2>();
    }
  }

  /// Compares each held item with the one whose index differs by the bits of Mask.
  template <int Mask>
  INGOT_FN void compare_held() {
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      if ((i ^ Mask) < i) continue;
      const Item low = lesser(held[i], held[i ^ Mask]);
      held[i ^ Mask] = greater(held[i], held[i ^ Mask]);
      held[i] = low;
    }
  }

  template <int Step>
  INGOT_FN void merge_held() {
    if constexpr (Step > 0) {
      compare_held<Step>();
      merge_held<Step / 2>();
    }
  }

  template <int Span>
  INGOT_FN void sort_held() {
    if constexpr (Span > 1) {
      sort_held<Span / 2>();
      compare_held<Span - 1>();
      merge_held<Span / 4>();
    }
  }

  static INGOT_FN Item from_lane(Item x, u32 mask) {
    auto words = bit_cast<pack<u32, sizeof(Item) / 4>>(x);
    INGOT_UNROLL
    for (u32& word : words.at) word = __shfl_xor_sync(all_lanes, word, mask);
    return bit_cast<Item>(words);
  }

  static INGOT_FN Item keep(Item own, Item other, bool upper) {
    if constexpr (sizeof(Item) == 4) return upper ? greater(own, other) : lesser(own, other);
    return (other < own) != upper ? other : own;
  }

  /// Compares with the thread whose index differs by `mask`; the one with `upper_bit` keeps the greater.
  template <bool Mirrored>
  INGOT_FN void exchange(u32 mask, u32 upper_bit) {
    const bool upper = (threadIdx.x & upper_bit) != 0;
    if (Width / Items > 32 && mask >= 32) {
      __syncthreads();
      INGOT_UNROLL
      for (int i = 0; i < Items; ++i) tile[(Mirrored ? Items - 1 - i : i) * Threads + threadIdx.x] = held[i];
      __syncthreads();
      INGOT_UNROLL
      for (int i = 0; i < Items; ++i)
        held[i] = keep(held[i], tile[i * Threads + (threadIdx.x ^ mask)], upper);
      return;
    }
    INGOT_UNROLL
    for (int i = 0; i < Items / 2; ++i) {
      const int j = Items - 1 - i;
      const Item for_i = from_lane(held[Mirrored ? j : i], mask);
      const Item for_j = from_lane(held[Mirrored ? i : j], mask);
      held[i] = keep(held[i], for_i, upper);
      held[j] = keep(held[j], for_j, upper);
    }
  }
};

/// Rows of up to Width elements; of exactly that many if Full, which makes most offsets constants.
template <class Map, class Payload, int Width, bool Full, int Threads, int Items>
struct network_block {
  using word = typename Map::word;
  static constexpr bool has_payload = !same<Payload, nothing>;
  using items = choose<has_payload || sizeof(word) < 4, tagged_items<Map>, plain_items<Map, Width>>;
  using item = typename items::item;
  static constexpr int block_rows = Threads * Items / Width;
  static constexpr int row_threads = Width / Items;

  const sort_call& call;
  const Map map{call.rows.rule};
  const u32 length = Full ? Width : static_cast<u32>(call.rows.length);
  const i64 first_row = i64{blockIdx.x} * block_rows;
  const u32 rows = static_cast<u32>(lesser<i64>(call.rows.count - first_row, block_rows));
  const i64 origin = first_row * length;
  const word* const source = address_of<const word>(call.rows.data, origin);
  item* const tile = dynamic_shared<item>();

  struct cell {
    u32 row;
    u32 column;
  };

  /// The i-th cell of this thread, where neighbouring threads take neighbouring cells of the block.
  static INGOT_FN cell striped(int i) {
    if (Threads >= Width) return {threadIdx.x / Width + i * (Threads / Width), threadIdx.x % Width};
    return {u32(i * Threads / Width), i * Threads % Width + threadIdx.x};
  }

  INGOT_FN bool is_real(cell at) const {
    return (Full || at.column < length) && (block_rows == 1 || at.row < rows);
  }

  // Each run of `banks` slots is permuted in its own way, so that a warp never meets in a bank.
  static constexpr u32 banks = sizeof(item) == 8 ? 16 : 32;
  INGOT_FN item& striped_slot(int i) const {
    return tile[i * Threads + (threadIdx.x ^ (threadIdx.x / banks + i * Threads / banks % banks) % banks)];
  }
  INGOT_FN item& held_slot(int i) const {
    const u32 first = threadIdx.x * Items;
    return tile[(first ^ first / banks % banks) ^ (i ^ i / banks)];
  }

  /// The order within a row is free, so a row with threads enough is read straight into registers.
  static constexpr bool direct = row_threads * sizeof(word) >= 32;
  static INGOT_FN cell loaded(int i) {
    return direct ? cell{threadIdx.x / row_threads, threadIdx.x % row_threads + i * row_threads} : striped(i);
  }

  template <bool Tied>
  INGOT_FN void make_items(const word* keys, item* held) const {
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      const u32 column = loaded(i).column;
      held[i] = Tied ? items::make(keys[i], column) : items::make_untied(keys[i], column);
      if (!Full && column >= length) held[i] = items::padding();
    }
  }

  /// Returns whether the block has ties that the keys alone cannot settle.
  INGOT_FN bool load(item* held) const {
    word words[Items];
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      const cell at = loaded(i);
      words[i] = is_real(at) ? source[static_cast<int>(at.row * length + at.column)] : word{0};
    }
    bool has_ties = false;
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      const word key = map.key(words[i]);
      has_ties |= Map::loses_bits(words[i], key);
      words[i] = key;
    }
    has_ties = Map::floating && __syncthreads_or(has_ties);

    if (has_ties) {
      make_items<true>(words, held);
    } else {
      make_items<false>(words, held);
    }
    if constexpr (!direct) {
      INGOT_UNROLL
      for (int i = 0; i < Items; ++i) striped_slot(i) = held[i];
      __syncthreads();
      INGOT_UNROLL
      for (int i = 0; i < Items; ++i) held[i] = held_slot(i);
    }
    return has_ties;
  }

  /// Sets each element of `results` to value_of(its item, the offset of its row).
  template <class T, class Function>
  INGOT_FN void store(void* results, Function value_of) const {
    T* const own = address_of<T>(results, origin);
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) {
      const cell at = striped(i);
      const auto row = static_cast<int>(at.row * length);
      if (is_real(at)) own[row + static_cast<int>(at.column)] = value_of(striped_slot(i), row);
    }
  }

  INGOT_FN void run() const {
    __builtin_assume(threadIdx.x < Threads);
    bitonic_network<item, Width, Items, Threads> network;
    network.tile = tile;
    const bool has_ties = load(network.held);
    network.sort();
    if (row_threads > 32) __syncthreads();
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) held_slot(i) = network.held[i];
    __syncthreads();

    if (!has_payload || call.sorted != nullptr) {
      if (has_ties) {
        store<word>(call.sorted, [&](item x, int row) { return items::element(x, map, source + row); });
      } else {
        store<word>(call.sorted, [&](item x, int) { return map.bits(items::untied_key(x)); });
      }
    }
    if constexpr (has_payload) {
      if (call.payload != nullptr) {
        const Payload* payload = address_of<const Payload>(call.payload, origin);
        store<Payload>(call.sorted_payload, [&](item x, int row) { return payload[row + items::column(x)]; });
      } else if constexpr (same<Payload, u64>) {
        store<u64>(call.sorted_payload, [](item x, int) { return items::column(x); });
      }
    }
  }
};

template <class Map, class Payload, int Width, bool Full, int Threads, int Items>
INGOT_FN void network_sort(const sort_call& call) {
  network_block<Map, Payload, Width, Full, Threads, Items>{call}.run();
}

}  // namespace ingot::kernel::order
