// What a sorting network compares. A network is not stable, so elements that tie but can be told apart are
// given distinct items: by make() if the block has zeros or NaNs that need it, else by make_untied().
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
  static constexpr bool is_long = sizeof(word) == 8;
  using item = choose<is_long, long_item, choose<sizeof(word) == 4, u64, u32>>;
  static constexpr int column_bits = bit_count<item> / 2;

  static INGOT_FN item make(word key, u32 column) {
    if constexpr (is_long) {
      return {column, static_cast<u32>(key), static_cast<u32>(key >> 32)};
    } else {
      return item{key} << column_bits | column;
    }
  }
  static INGOT_FN item make_untied(word key, u32 column) { return make(key, column); }
  static INGOT_FN item padding() { return make(Map::last_key, 0xffff); }

  static INGOT_FN u32 column(item x) {
    if constexpr (is_long) {
      return x.column;
    } else {
      return x & 0xffff;
    }
  }

  static INGOT_FN word untied_key(item x) {
    if constexpr (is_long) {
      return x.key();
    } else {
      return static_cast<word>(x >> column_bits);
    }
  }

  static INGOT_FN word element(item x, const Map& /*map*/, const word* row) { return row[column(x)]; }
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
    const bool shared = Map::is_zero(key) || Map::is_nan(key);
    return key - (shared || key < Map::zero_key ? Width : 0) + (shared ? column : 0);
  }
  static INGOT_FN item make_untied(word key, u32 /*column*/) { return key; }
  static INGOT_FN item padding() { return Map::last_key; }

  static INGOT_FN word untied_key(item x) { return x; }

  static INGOT_FN word element(item x, const Map& map, const word* row) {
    const word column = lesser(x - first_zero, x - first_nan);
    return column < Width ? row[static_cast<u32>(column)] : map.bits(x < first_zero ? x + Width : x);
  }
};

}  // namespace ingot::kernel::order
