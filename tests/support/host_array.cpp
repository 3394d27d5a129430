#include "support/host_array.hpp"

#include <algorithm>
#include <cmath>

#include "ingot/creation.hpp"
#include "ingot/views.hpp"

namespace ingot_test {
namespace {

/// Calls `function` with a value of the C++ type that matches.
template <class Function>
auto visit(ig::dtype type, Function function) {
  switch (type) {
    case ig::boolean: return function(bool{});
    case ig::int8: return function(std::int8_t{});
    case ig::int16: return function(std::int16_t{});
    case ig::int32: return function(std::int32_t{});
    case ig::int64: return function(std::int64_t{});
    case ig::uint8: return function(std::uint8_t{});
    case ig::uint16: return function(std::uint16_t{});
    case ig::uint32: return function(std::uint32_t{});
    case ig::uint64: return function(std::uint64_t{});
    case ig::float16: return function(ig::half{});
    case ig::bfloat16: return function(ig::bhalf{});
    case ig::float32: return function(float{});
    case ig::float64: return function(double{});
    case ig::complex64: return function(std::complex<float>{});
    default: return function(std::complex<double>{});
  }
}

template <class T>
T narrow(number value) {
  if constexpr (ig::complex_number<T>) {
    return static_cast<T>(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return T(static_cast<double>(value.real()));
  }
}

template <class T>
number widen(T value) {
  if constexpr (ig::complex_number<T>) {
    return value;
  } else {
    return static_cast<long double>(+value);
  }
}

constexpr type_limits float_limits(long double epsilon, long double top_power, long double least_normal) {
  const long double highest = (2 - epsilon) * top_power;
  return {-highest, highest, epsilon, epsilon * least_normal};
}

/// Rounds by the definition, to stay independent of the library's bit arithmetic.
long double round_to_format(long double value, const type_limits& format) {
  if (!std::isfinite(value) || value == 0) return value;
  const long double gap = std::max(std::ldexp(format.epsilon, std::ilogb(value)), format.tiniest);
  const long double rounded = std::rint(value / gap) * gap;
  return std::abs(rounded) > format.highest ? rounded * infinity : rounded;
}

}  // namespace

type_limits limits_of(ig::dtype type) {
  switch (ig::real_type(type)) {
    case ig::boolean: return {0, 1, 0, 0};
    case ig::float16: return float_limits(0x1p-10L, 0x1p15L, 0x1p-14L);
    case ig::bfloat16: return float_limits(0x1p-7L, 0x1p127L, 0x1p-126L);
    case ig::float32: return float_limits(0x1p-23L, 0x1p127L, 0x1p-126L);
    case ig::float64: return float_limits(0x1p-52L, 0x1p1023L, 0x1p-1022L);
    default: break;
  }
  const long double half_range = static_cast<long double>(std::uint64_t{1} << (8 * ig::itemsize(type) - 1));
  if (ig::is_signed_integer(type)) return {-half_range, half_range - 1, 0, 0};
  return {0, 2 * half_range - 1, 0, 0};
}

number round_to(ig::dtype type, number value) {
  const long double real = value.real();
  switch (type) {
    case ig::boolean: return value != number{} ? 1 : 0;
    case ig::float16:
    case ig::bfloat16: return round_to_format(real, limits_of(type));
    case ig::float32: return static_cast<float>(real);
    case ig::float64: return static_cast<double>(real);
    case ig::complex64:
    case ig::complex128:
      return {round_to(ig::real_type(type), real).real(), round_to(ig::real_type(type), value.imag()).real()};
    default: break;
  }
  if (std::isnan(real)) return 0;
  const type_limits range = limits_of(type);
  // Adding zero clears the sign of a truncated -0.5.
  return std::clamp(std::trunc(real), range.lowest, range.highest) + 0.0L;
}

number wrap_to(ig::dtype type, __int128 value) {
  if (type == ig::boolean) return value != 0 ? 1 : 0;
  const __int128 modulus = __int128{1} << (8 * ig::itemsize(type));
  value &= modulus - 1;
  if (ig::is_signed_integer(type) && value >= modulus / 2) value -= modulus;
  return static_cast<long double>(value);
}

number convert(number value, ig::dtype from, ig::dtype to) {
  return ig::is_integer(from) && ig::is_integer(to) ? wrap_to(to, integer_of(value)) : round_to(to, value);
}

std::int64_t element_count(const ig::dims& shape) {
  std::int64_t count = 1;
  for (const std::int64_t length : shape) count *= length;
  return count;
}

ig::dims row_major_strides(const ig::dims& shape) {
  ig::dims strides = ig::dims::filled(shape.size(), 1);
  for (int axis = shape.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

std::vector<std::int64_t> positions(const ig::dims& shape, const ig::dims& strides, std::int64_t first) {
  std::vector<std::int64_t> outer{first};
  for (int axis = 0; axis < shape.size(); ++axis) {
    std::vector<std::int64_t> inner;
    for (const std::int64_t start : outer) {
      for (std::int64_t i = 0; i < shape[axis]; ++i) inner.push_back(start + i * strides[axis]);
    }
    outer = std::move(inner);
  }
  return outer;
}

host_array tabulate(ig::dtype type, const ig::dims& shape,
                    const std::function<number(std::int64_t)>& value_at) {
  host_array result{type, shape, numbers(element_count(shape))};
  std::int64_t i = 0;
  for (number& value : result.values) value = round_to(type, value_at(i++));
  return result;
}

host_array converted(const host_array& x, ig::dtype type) {
  return tabulate(type, x.shape, [&](std::int64_t i) { return convert(x.values[i], x.type, type); });
}

host_array broadcast(const host_array& x, const ig::dims& shape) {
  const ig::dims own = row_major_strides(x.shape);
  ig::dims strides = ig::dims::filled(shape.size() - x.shape.size(), 0);
  for (int axis = 0; axis < own.size(); ++axis) strides.push_back(x.shape[axis] == 1 ? 0 : own[axis]);
  host_array result{x.type, shape, {}};
  for (const std::int64_t at : positions(shape, strides)) result.values.push_back(x.values[at]);
  return result;
}

ig::array upload(const host_array& x) {
  const ig::array flat = visit(x.type, [&]<class T>(T) {
    std::vector<T> values(x.values.size());
    std::transform(x.values.begin(), x.values.end(), values.begin(), narrow<T>);
    return ig::asarray(values);
  });
  return ig::reshape(flat, x.shape);
}

host_array download(const ig::array& x) {
  host_array result{x.dtype(), x.shape(), numbers(x.size())};
  visit(x.dtype(), [&]<class T>(T) {
    const std::vector<T> values = x.to_vector<T>();
    std::transform(values.begin(), values.end(), result.values.begin(), widen<T>);
  });
  return result;
}

}  // namespace ingot_test
