#include "ingot/dtype.hpp"

#include <algorithm>
#include <ostream>
#include <utility>

namespace ingot {
namespace {

dtype signed_integer_of(int bytes) {
  if (bytes == 2) return int16;
  return bytes == 4 ? int32 : int64;
}

/// `narrow` is not after `wide` in the enumeration, and both are integers.
dtype promote_integers(dtype narrow, dtype wide) {
  if (is_signed_integer(narrow) == is_signed_integer(wide)) return wide;
  if (itemsize(narrow) > itemsize(wide)) return narrow;
  return wide == uint64 ? float64 : signed_integer_of(2 * itemsize(wide));
}

/// The bytes of the narrowest real floating-point type that holds the type's values.
int floating_bytes(dtype type) {
  return is_integer(type) ? std::min(2 * itemsize(type), 8) : itemsize(real_type(type));
}

}  // namespace

dtype result_type(dtype a, dtype b) {
  if (a > b) std::swap(a, b);
  if (a == b || a == boolean) return b;
  if (is_integer(b)) return promote_integers(a, b);
  const int bytes = std::max(floating_bytes(a), floating_bytes(b));
  if (is_complex(b)) return bytes == 8 ? complex128 : complex64;
  if (bytes == 2 && is_integer(a)) return b;
  return bytes == 8 ? float64 : float32;
}

const char* to_string(dtype type) {
  constexpr const char* names[] = {"boolean",  "int8",    "int16",   "int32",     "int64",
                                   "uint8",    "uint16",  "uint32",  "uint64",    "float16",
                                   "bfloat16", "float32", "float64", "complex64", "complex128"};
  return names[static_cast<int>(type)];
}

std::ostream& operator<<(std::ostream& out, dtype type) { return out << to_string(type); }

}  // namespace ingot
