#pragma once

#include "fusion/kernel/base.hpp"

namespace ingot::kernel::order {

/// What tells apart the types of one width, and the two directions.
struct key_rule {
  u64 flip;
  /// The bits of infinity; 0 for integers.
  u64 infinity;
};

/// Maps an element's bits to an unsigned key that rises in the order wanted. Both zeros share one key, and
/// so do all NaNs.
template <class Word, bool Floating>
class key_map {
 public:
  using word = Word;
  static constexpr bool floating = Floating;
  static constexpr Word sign = Word{1} << (bit_count<Word> - 1);
  static constexpr Word zero_key = sign;
  static constexpr Word last_key = highest_integer<Word>;

  INGOT_FN explicit key_map(key_rule rule)
      : flip_(static_cast<Word>(rule.flip)), infinity_(static_cast<Word>(rule.infinity)) {}

  INGOT_FN Word key(Word bits) const {
    if constexpr (Floating) {
      const Word value = canonical(bits);
      const auto negative = static_cast<Word>(0 - (value >> (bit_count<Word> - 1)));
      return value ^ (negative | sign);
    } else {
      return bits ^ flip_;
    }
  }

  /// An element that has this key.
  INGOT_FN Word bits(Word key) const {
    if constexpr (Floating) {
      const auto value = static_cast<Word>(key >= sign ? key ^ sign : ~key);
      return key == zero_key ? Word{0} : static_cast<Word>(value ^ flip_);
    } else {
      return key ^ flip_;
    }
  }

  /// Whether bits(key) may differ from the element that the key came from.
  static INGOT_FN bool loses_bits(Word element, Word key) {
    return Floating && (element == sign || key == last_key);
  }
  static INGOT_FN bool is_zero(Word key) { return Floating && key == zero_key; }
  static INGOT_FN bool is_nan(Word key) { return Floating && key == last_key; }

 private:
  /// The value, negated if descending, with one form of zero and one of NaN.
  INGOT_FN Word canonical(Word bits) const {
#ifdef __CUDACC__
    if constexpr (sizeof(Word) == 4) {
      // A GPU's float32 arithmetic gives every NaN as 0x7fffffff.
      f32 value;
      asm("fma.rn.f32 %0, %1, %2, 0f00000000;"
          : "=f"(value)
          : "f"(bit_cast<f32>(bits)), "f"(bit_cast<f32>(bit_cast<u32>(1.0F) ^ flip_)));
      return bit_cast<u32>(value);
    }
#endif
    constexpr auto nan = static_cast<Word>(~sign);
    const Word magnitude = bits & nan;
    const Word number = magnitude == 0 ? Word{0} : static_cast<Word>(bits ^ flip_);
    return magnitude > infinity_ ? nan : number;
  }

  Word flip_;
  Word infinity_;
};

}  // namespace ingot::kernel::order
