#pragma once

#include "ingot/scalar.hpp"

// Integer scalars of either sign, in one type that holds them all.
namespace ingot::detail {

__extension__ using int128 = __int128;

inline int128 exact(const scalar& number) {
  return number.type() == uint64 ? int128{static_cast<std::uint64_t>(number.integer())} : number.integer();
}

inline scalar from_exact(int128 value) {
  return value < 0 ? scalar(static_cast<std::int64_t>(value)) : scalar(static_cast<std::uint64_t>(value));
}

}  // namespace ingot::detail
