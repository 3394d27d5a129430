#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "ingot/array.hpp"

namespace ig = ingot;

namespace ingot_test {

/// Holds a value of any element type exactly, so that one reference serves all fifteen.
using number = std::complex<long double>;
using numbers = std::vector<number>;
static_assert(std::numeric_limits<long double>::digits >= 64);

inline constexpr double quiet_nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The reference model of an array: its values in row-major order.
struct host_array {
  ig::dtype type = ig::float64;
  ig::dims shape;
  numbers values;
};

/// The range and precision of a type, or of its parts if it is complex.
struct type_limits {
  long double lowest;
  long double highest;
  /// The gap above 1, and the least positive value. Both are 0 for exact types.
  long double epsilon;
  long double tiniest;
};

type_limits limits_of(ig::dtype type);
inline bool is_inexact(ig::dtype type) { return ig::is_floating(type) || ig::is_complex(type); }

/// The value as a cast from floating point gives it: to nearest even, or truncated and saturated.
number round_to(ig::dtype type, number value);
/// The value modulo the range of an integer type.
number wrap_to(ig::dtype type, __int128 value);
/// The value as astype gives it.
number convert(number value, ig::dtype from, ig::dtype to);
inline __int128 integer_of(number value) { return static_cast<__int128>(value.real()); }
inline bool is_nan(number value) { return std::isnan(value.real()) || std::isnan(value.imag()); }

std::int64_t element_count(const ig::dims& shape);
ig::dims row_major_strides(const ig::dims& shape);
/// Where each element of a strided view lies, in row-major order.
std::vector<std::int64_t> positions(const ig::dims& shape, const ig::dims& strides, std::int64_t first = 0);

/// Element i in row-major order is value_at(i), rounded to the type.
host_array tabulate(ig::dtype type, const ig::dims& shape,
                    const std::function<number(std::int64_t)>& value_at);
host_array converted(const host_array& x, ig::dtype type);
host_array broadcast(const host_array& x, const ig::dims& shape);

/// A stored, contiguous array on the default device. It launches no kernel.
ig::array upload(const host_array& x);
host_array download(const ig::array& x);

}  // namespace ingot_test
