#pragma once

#include <cstdint>

#include "ingot/dtype.hpp"

// Every element-wise operation, one row each. Its scalar definition, kernel::op::<name>, serves both devices.
// Columns: name; operand count; the types it computes in; how it picks its types; its cost in additions.
// clang-format off
#define INGOT_BASIC_OPERATIONS(X)                          \
  X(add,                 2, everything, common,    1)      \
  X(subtract,            2, numbers,    common,    1)      \
  X(multiply,            2, everything, common,    1)      \
  X(divide,              2, inexact,    quotient,  3)      \
  X(floor_divide,        2, reals,      common,    40)     \
  X(remainder,           2, reals,      common,    40)     \
  X(negative,            1, numbers,    common,    1)      \
  X(abs,                 1, everything, real_part, 1)      \
  X(minimum,             2, ordered,    common,    1)      \
  X(maximum,             2, ordered,    common,    1)      \
  X(fmin,                2, floats,     floating,  1)      \
  X(fmax,                2, floats,     floating,  1)      \
  X(where,               3, everything, selection, 1)      \
  X(equal,               2, everything, test,      1)      \
  X(not_equal,           2, everything, test,      1)      \
  X(less,                2, ordered,    test,      1)      \
  X(less_equal,          2, ordered,    test,      1)      \
  X(greater,             2, ordered,    test,      1)      \
  X(greater_equal,       2, ordered,    test,      1)      \
  X(bitwise_and,         2, bits,       common,    1)      \
  X(bitwise_or,          2, bits,       common,    1)      \
  X(bitwise_xor,         2, bits,       common,    1)      \
  X(bitwise_invert,      1, bits,       common,    1)      \
  X(bitwise_left_shift,  2, integers,   common,    1)      \
  X(bitwise_right_shift, 2, integers,   common,    1)      \
  X(real,                1, everything, real_part, 1)      \
  X(imag,                1, everything, real_part, 1)      \
  X(conj,                1, everything, common,    1)      \
  X(from_parts,          2, floats,     common,    1)      \
  X(sqrt,                1, inexact,    floating,  4)      \
  X(exp,                 1, inexact,    floating,  8)      \
  X(log,                 1, inexact,    floating,  8)      \
  X(erf,                 1, floats,     floating,  12)     \
  X(tanh,                1, inexact,    floating,  12)

#define INGOT_ELEMENTARY_OPERATIONS(X)                     \
  X(fma,                 3, numbers,    common,    1)      \
  X(sign,                1, numbers,    common,    2)      \
  X(pow,                 2, numbers,    common,    24)     \
  X(rsqrt,               1, inexact,    floating,  6)      \
  X(cbrt,                1, floats,     floating,  12)     \
  X(hypot,               2, floats,     floating,  10)     \
  X(floor,               1, floats,     floating,  1)      \
  X(ceil,                1, floats,     floating,  1)      \
  X(trunc,               1, floats,     floating,  1)      \
  X(rint,                1, inexact,    floating,  1)      \
  X(round_away,          1, floats,     floating,  2)      \
  X(fmod,                2, reals,      common,    40)     \
  X(ieee_remainder,      2, floats,     floating,  40)     \
  X(remquo,              2, floats,     floating,  40)     \
  X(logb,                1, floats,     floating,  4)      \
  X(ldexp,               2, floats,     floating,  8)      \
  X(fdim,                2, floats,     floating,  2)      \
  X(copysign,            2, floats,     floating,  1)      \
  X(signbit,             1, floats,     test,      1)      \
  X(isnan,               1, inexact,    test,      1)      \
  X(isinf,               1, inexact,    test,      1)      \
  X(isfinite,            1, inexact,    test,      1)      \
  X(proj,                1, inexact,    floating,  2)      \
  X(exp2,                1, inexact,    floating,  8)      \
  X(exp10,               1, inexact,    floating,  8)      \
  X(expm1,               1, inexact,    floating,  10)     \
  X(log2,                1, inexact,    floating,  8)      \
  X(log10,               1, inexact,    floating,  8)      \
  X(log1p,               1, inexact,    floating,  10)     \
  X(sin,                 1, inexact,    floating,  12)     \
  X(cos,                 1, inexact,    floating,  12)     \
  X(tan,                 1, inexact,    floating,  16)     \
  X(asin,                1, inexact,    floating,  12)     \
  X(acos,                1, inexact,    floating,  12)     \
  X(atan,                1, inexact,    floating,  12)     \
  X(atan2,               2, floats,     floating,  20)     \
  X(sinpi,               1, floats,     floating,  12)     \
  X(cospi,               1, floats,     floating,  12)     \
  X(tanpi,               1, floats,     floating,  24)     \
  X(sinh,                1, inexact,    floating,  12)     \
  X(cosh,                1, inexact,    floating,  12)     \
  X(asinh,               1, inexact,    floating,  20)     \
  X(acosh,               1, inexact,    floating,  20)     \
  X(atanh,               1, inexact,    floating,  16)     \
  X(sigmoid,             1, floats,     floating,  12)     \
  X(sigmoid_derivative,  1, floats,     floating,  12)     \
  X(tanh_derivative,     1, floats,     floating,  12)

#define INGOT_SPECIAL_OPERATIONS(X)                        \
  X(erfc,                1, floats,     floating,  20)     \
  X(erfinv,              1, floats,     floating,  30)     \
  X(erfcinv,             1, floats,     floating,  30)     \
  X(ndtr,                1, floats,     floating,  24)     \
  X(ndtri,               1, floats,     floating,  30)     \
  X(gamma,               1, floats,     floating,  100)    \
  X(lgamma,              1, floats,     floating,  100)    \
  X(j0,                  1, floats,     floating,  100)    \
  X(j1,                  1, floats,     floating,  100)    \
  X(jn,                  2, floats,     floating,  200)    \
  X(y0,                  1, floats,     floating,  100)    \
  X(y1,                  1, floats,     floating,  100)    \
  X(yn,                  2, floats,     floating,  200)

#define INGOT_SAMPLING_OPERATIONS(X)                       \
  X(sample_below,        3, words,      common,    8)      \
  X(sample_poisson,      3, doubles,    common,    200)

#define INGOT_OPERATIONS(X)                                \
  INGOT_BASIC_OPERATIONS(X) INGOT_ELEMENTARY_OPERATIONS(X) INGOT_SPECIAL_OPERATIONS(X) INGOT_SAMPLING_OPERATIONS(X)

// Every reduction, defined by kernel::reducer::<name>, and the types it computes in.
#define INGOT_REDUCERS(X)     \
  X(sum,       accumulators)  \
  X(prod,      accumulators)  \
  X(count,     bytes)         \
  X(min,       reals)         \
  X(max,       reals)         \
  X(nanmin,    floats)        \
  X(nanmax,    floats)        \
  X(argmin,    reals)         \
  X(argmax,    reals)         \
  X(find,      bytes)         \
  X(var,       floats)        \
  X(deviation, floats)        \
  X(norm,      floats)
// clang-format on

namespace ingot::detail {

#define INGOT_ENUMERATOR(name, ...) name,

enum class opcode : std::uint8_t {
  load,
  constant,
  /// The row-major position of the element, as int64.
  index,
  /// Philox output for that position: raw bits in uint32 and uint64, normals in float32 and float64.
  draw,
  convert,
  /// A call of a custom_function.
  custom,
  INGOT_OPERATIONS(INGOT_ENUMERATOR)
};

enum class reducer_kind : std::uint8_t { INGOT_REDUCERS(INGOT_ENUMERATOR) };

/// A set of element types, one bit each.
using type_set = std::uint16_t;

constexpr type_set type_range(dtype first, dtype last) {
  return static_cast<type_set>((2U << static_cast<int>(last)) - (1U << static_cast<int>(first)));
}

constexpr bool contains(type_set types, dtype type) { return ((types >> static_cast<int>(type)) & 1U) != 0; }

namespace types {

inline constexpr type_set everything = type_range(boolean, complex128);
inline constexpr type_set ordered = type_range(boolean, float64);
inline constexpr type_set bits = type_range(boolean, uint64);
inline constexpr type_set numbers = type_range(int8, complex128);
inline constexpr type_set reals = type_range(int8, float64);
inline constexpr type_set integers = type_range(int8, uint64);
inline constexpr type_set inexact = type_range(float16, complex128);
inline constexpr type_set floats = type_range(float16, float64);
inline constexpr type_set bytes = type_range(uint8, uint8);
inline constexpr type_set words = type_range(uint64, uint64);
inline constexpr type_set doubles = type_range(float64, float64);
inline constexpr type_set accumulators = type_range(int64, int64) | type_range(uint64, complex128);

}  // namespace types

enum class typing : std::uint8_t {
  /// Computes in the operands' common type, and returns it.
  common,
  /// The same, with integers raised to the narrowest floating-point type that holds them.
  floating,
  /// The same, with integers raised to float64.
  quotient,
  /// Returns boolean.
  test,
  /// Returns a real type.
  real_part,
  /// The first operand is a condition, and takes no part in the common type.
  selection,
};

struct operation_info {
  const char* name;
  int arity;
  type_set domain;
  typing rule;
  int cost;
};

#define INGOT_OPERATION_ROW(name, arity, domain, rule, cost) \
  {#name, arity, types::domain, typing::rule, cost},

inline constexpr operation_info operation_table[] = {{"load", 0, types::everything, typing::common, 1},
                                                     {"constant", 0, types::everything, typing::common, 0},
                                                     {"index", 0, types::everything, typing::common, 1},
                                                     {"draw", 0, types::everything, typing::common, 20},
                                                     {"convert", 1, types::everything, typing::common, 1},
                                                     {"custom", 0, types::everything, typing::common, 12},
                                                     INGOT_OPERATIONS(INGOT_OPERATION_ROW)};

constexpr const operation_info& info(opcode op) { return operation_table[static_cast<int>(op)]; }

/// Each family has its own header in kernel/, so that a GPU kernel parses only the definitions it may need.
enum class family : std::uint8_t { basic, elementary, special, sampling };

#define INGOT_CASE_LABEL(name, ...) case opcode::name:

constexpr family family_of(opcode op) {
  switch (op) {
    INGOT_ELEMENTARY_OPERATIONS(INGOT_CASE_LABEL) return family::elementary;
    INGOT_SPECIAL_OPERATIONS(INGOT_CASE_LABEL) return family::special;
    INGOT_SAMPLING_OPERATIONS(INGOT_CASE_LABEL) return family::sampling;
    default: return family::basic;
  }
}

#define INGOT_NAME_TEXT(name, ...) #name,

constexpr const char* name_of(reducer_kind kind) {
  constexpr const char* names[] = {INGOT_REDUCERS(INGOT_NAME_TEXT)};
  return names[static_cast<int>(kind)];
}

constexpr bool is_indexed(reducer_kind kind) {
  return kind == reducer_kind::argmin || kind == reducer_kind::argmax || kind == reducer_kind::find;
}

/// Arithmetic on the two 16-bit floating-point types is done in float32 and rounded back.
constexpr dtype arithmetic_type(dtype type) { return type == float16 || type == bfloat16 ? float32 : type; }

}  // namespace ingot::detail
