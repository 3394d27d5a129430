#pragma once

#include <cstdint>

#include "ingot/dtype.hpp"

namespace ingot {

/// A C++ number. It is weak: beside an array it takes that array's precision.
class scalar {
 public:
  constexpr scalar() = default;

  template <element T>
  constexpr scalar(T value) {
    if constexpr (complex_number<T>) {
      type_ = complex128;
      real_ = value.real();
      imag_ = value.imag();
    } else if constexpr (std::is_integral_v<T>) {
      integer_ = static_cast<std::int64_t>(+value);
      real_ = static_cast<double>(value);
      if (std::is_same_v<T, bool>) type_ = boolean;
      if (std::is_unsigned_v<T> && integer_ < 0) type_ = uint64;
    } else {
      type_ = float64;
      real_ = static_cast<double>(value);
    }
  }

  /// The type it takes alone: boolean, int64, float64 or complex128, or uint64 from 2^63 up.
  constexpr dtype type() const { return type_; }
  /// The 64 bits of a boolean or integer.
  constexpr std::int64_t integer() const { return integer_; }
  constexpr double real() const { return real_; }
  constexpr double imag() const { return imag_; }

 private:
  std::int64_t integer_ = 0;
  double real_ = 0;
  double imag_ = 0;
  dtype type_ = int64;
};

}  // namespace ingot
