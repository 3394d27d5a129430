#pragma once

#include <cstdint>
#include <iosfwd>
#include <type_traits>

#include "ingot/export.hpp"

namespace ingot {

enum class dtype {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};
using enum dtype;

inline constexpr dtype all_dtypes[] = {boolean,  int8,    int16,   int32,     int64,
                                       uint8,    uint16,  uint32,  uint64,    float16,
                                       bfloat16, float32, float64, complex64, complex128};

constexpr bool is_signed_integer(dtype type) { return type >= int8 && type <= int64; }
constexpr bool is_unsigned_integer(dtype type) { return type >= uint8 && type <= uint64; }
constexpr bool is_integer(dtype type) { return type >= int8 && type <= uint64; }
/// True for the four real floating-point types.
constexpr bool is_floating(dtype type) { return type >= float16 && type <= float64; }
constexpr bool is_complex(dtype type) { return type >= complex64; }

/// Bytes in one element.
constexpr int itemsize(dtype type) {
  constexpr std::uint8_t bytes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
  return bytes[static_cast<int>(type)];
}

/// The type of a complex type's parts; any other type is returned as it is.
constexpr dtype real_type(dtype type) {
  if (!is_complex(type)) return type;
  return type == complex64 ? float32 : float64;
}

/// The type that holds values of both types, by NumPy 2's rules.
INGOT_API dtype result_type(dtype a, dtype b);

INGOT_API const char* to_string(dtype type);
INGOT_API std::ostream& operator<<(std::ostream& out, dtype type);

/// A float16 value on the host.
struct INGOT_API half {
  std::uint16_t bits = 0;

  half() = default;
  explicit half(double value);
  operator float() const;
};

/// A bfloat16 value on the host.
struct INGOT_API bhalf {
  std::uint16_t bits = 0;

  bhalf() = default;
  explicit bhalf(double value);
  operator float() const;
};

/// Matches std::complex without including <complex>, which would double a user's build time.
template <class T>
concept complex_number = std::is_floating_point_v<typename T::value_type> && requires(const T& z) {
  z.real();
  z.imag();
} && sizeof(T) == 2 * sizeof(typename T::value_type);

/// A C++ type that matches one of the element types.
template <class T>
concept element =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8) ||
    (complex_number<T> && sizeof(T) <= 16) || std::is_same_v<T, half> || std::is_same_v<T, bhalf>;

template <element T>
inline constexpr dtype dtype_of = [] {
  if (std::is_same_v<T, bool>) return boolean;
  if (std::is_same_v<T, half>) return float16;
  if (std::is_same_v<T, bhalf>) return bfloat16;
  if (complex_number<T>) return sizeof(T) == 8 ? complex64 : complex128;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? float32 : float64;
  const dtype narrowest = std::is_signed_v<T> ? int8 : uint8;
  return static_cast<dtype>(static_cast<int>(narrowest) + __builtin_ctz(sizeof(T)));
}();

}  // namespace ingot
