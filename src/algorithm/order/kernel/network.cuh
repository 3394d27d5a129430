// Sorts rows that fit in a block with a bitonic network: in registers, then across lanes, then across warps.
// A network is not stable, so elements that tie but can be told apart are given distinct items.
namespace ingot::kernel::order {

/// A 64-bit key with its column. Three words keep it free of padding and of bank conflicts.
struct long_item {
  u32 column;
  u32 low;
  u32 high;

  INGOT_FN u64 key() const { return u64{high} << 32 | low; }
  INGOT_FN bool operator<(const long_item& other) const {
    return key() < other.key() || (key() == other.key() && column < other.column);
  }
};

/// Items that hold a key above its column.
template <class Map>
struct tagged_items {
  using word = typename Map::word;
  using item = choose<sizeof(word) == 8, long_item, choose<sizeof(word) == 4, u64, u32>>;
  static constexpr int column_bits = bit_count<item> / 2;

  static INGOT_FN item make(word key, u32 column) {
    if constexpr (sizeof(word) == 8) {
      return {column, static_cast<u32>(key), static_cast<u32>(key >> 32)};
    } else {
      return item{key} << column_bits | column;
    }
  }
  static INGOT_FN item padding() { return make(Map::last_key, 0xffff); }

  static INGOT_FN u32 column(item x) {
    if constexpr (sizeof(word) == 8) {
      return x.column;
    } else {
      return x & 0xffff;
    }
  }

  static INGOT_FN word element(item x, const Map& map, const word* row) {
    word key;
    if constexpr (sizeof(word) == 8) {
      key = x.key();
    } else {
      key = static_cast<word>(x >> column_bits);
    }
    return Map::is_zero(key) || Map::is_nan(key) ? row[column(x)] : map.bits(key);
  }
};

/// Items no wider than their keys. Floating-point keys leave millions of codes unused at both ends, which is
/// room to number the zeros and the NaNs by column.
template <class Map, u32 Width>
struct plain_items {
  using word = typename Map::word;
  using item = word;
  static constexpr word first_zero = Map::zero_key - Width;
  static constexpr word first_nan = Map::last_key - Width;

  static INGOT_FN item make(word key, u32 column) {
    if constexpr (!Map::floating) return key;
    const bool shared = Map::is_zero(key) || Map::is_nan(key);
    return key - (shared || key < Map::zero_key ? Width : 0) + (shared ? column : 0);
  }
  static INGOT_FN item padding() { return Map::last_key; }

  static INGOT_FN word element(item x, const Map& map, const word* row) {
    if constexpr (!Map::floating) return map.bits(x);
    const word column = lesser(x - first_zero, x - first_nan);
    return column < Width ? row[column] : map.bits(x < first_zero ? x + Width : x);
  }
};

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

/// Where a slot lies in shared memory, so that neither a thread's run nor a warp's meets a bank twice.
template <class Item>
INGOT_FN u32 swizzled(u32 slot) {
  constexpr u32 banks = sizeof(Item) == 8 ? 16 : 32;
  return slot ^ (slot / banks % banks);
}

template <class Map, class Payload, int Width, int Threads, int Items>
INGOT_FN void network_sort(const sort_call& call) {
  using word = typename Map::word;
  constexpr bool has_payload = !same<Payload, nothing>;
  using items = choose<has_payload || sizeof(word) < 4, tagged_items<Map>, plain_items<Map, Width>>;
  using item = typename items::item;
  constexpr int block_rows = Threads * Items / Width;

  const Map map(call.rows.rule);
  const auto length = static_cast<u32>(call.rows.length);
  const i64 first_row = i64{blockIdx.x} * block_rows;
  const auto rows = static_cast<u32>(lesser<i64>(call.rows.count - first_row, block_rows));
  const i64 origin = first_row * length;
  const word* source = static_cast<const word*>(call.rows.data) + origin;
  item* tile = dynamic_shared<item>();
  bitonic_network<item, Width, Items, Threads> network;
  network.tile = tile;

  // The order within a row is free, so a row with threads enough is read straight into registers.
  constexpr int row_threads = Width / Items;
  constexpr bool direct = row_threads * sizeof(word) >= 32;
  const auto slot_of = [](int i) {
    if (direct) return threadIdx.x / row_threads * Width + i * row_threads + threadIdx.x % row_threads;
    return i * Threads + threadIdx.x;
  };
  const auto is_real = [&](u32 slot) { return slot % Width < length && slot / Width < rows; };
  word words[Items];
  INGOT_UNROLL
  for (int i = 0; i < Items; ++i) {
    const u32 slot = slot_of(i);
    words[i] = is_real(slot) ? source[slot / Width * length + slot % Width] : word{0};
  }
  INGOT_UNROLL
  for (int i = 0; i < Items; ++i) {
    const u32 slot = slot_of(i);
    network.held[i] = is_real(slot) ? items::make(map.key(words[i]), slot % Width) : items::padding();
    if (!direct) tile[swizzled<item>(slot)] = network.held[i];
  }
  if (!direct) {
    __syncthreads();
    INGOT_UNROLL
    for (int i = 0; i < Items; ++i) network.held[i] = tile[swizzled<item>(threadIdx.x * Items + i)];
  }

  network.sort();

  if (row_threads > 32) __syncthreads();
  INGOT_UNROLL
  for (int i = 0; i < Items; ++i) tile[swizzled<item>(threadIdx.x * Items + i)] = network.held[i];
  __syncthreads();
#pragma unroll 4
  for (int i = 0; i < Items; ++i) {
    const u32 slot = i * Threads + threadIdx.x;
    if (!is_real(slot)) continue;
    const item x = tile[swizzled<item>(slot)];
    const u32 row = slot / Width * length;
    const u32 at = row + slot % Width;
    if (!has_payload || call.sorted != nullptr) {
      (static_cast<word*>(call.sorted) + origin)[at] = items::element(x, map, source + row);
    }
    if constexpr (has_payload) {
      Payload* moved = static_cast<Payload*>(call.sorted_payload) + origin;
      if (call.payload != nullptr) {
        moved[at] = (static_cast<const Payload*>(call.payload) + origin)[row + items::column(x)];
      } else if constexpr (same<Payload, u64>) {
        moved[at] = items::column(x);
      }
    }
  }
}

}  // namespace ingot::kernel::order
