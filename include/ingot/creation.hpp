#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "ingot/array.hpp"

// New arrays: from host values, constants and ranges.
namespace ingot {

namespace detail {

/// Copies row-major host values of type `stored` into a new array.
INGOT_API array from_host(const void* values, const dims& shape, dtype stored, std::optional<dtype> type,
                          device where);
[[noreturn]] INGOT_API void fail_ragged();

}  // namespace detail

/// A copy of host values. The element type is T's unless `type` is given.
template <element T>
array asarray(std::span<const T> values, std::optional<dtype> type = {}, device where = default_device()) {
  return detail::from_host(values.data(), {values.size()}, dtype_of<T>, type, where);
}

template <element T>
array asarray(std::initializer_list<T> values, std::optional<dtype> type = {},
              device where = default_device()) {
  return detail::from_host(values.begin(), {values.size()}, dtype_of<T>, type, where);
}

template <element T>
array asarray(const std::vector<T>& values, std::optional<dtype> type = {}, device where = default_device()) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<std::uint8_t> bytes(values.begin(), values.end());
    return detail::from_host(bytes.data(), {bytes.size()}, boolean, type, where);
  } else {
    return detail::from_host(values.data(), {values.size()}, dtype_of<T>, type, where);
  }
}

/// A matrix from its rows.
template <element T>
array asarray(std::initializer_list<std::initializer_list<T>> rows, std::optional<dtype> type = {},
              device where = default_device()) {
  const std::size_t columns = rows.size() == 0 ? 0 : rows.begin()->size();
  std::vector<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>> values;
  for (const auto& row : rows) {
    if (row.size() != columns) detail::fail_ragged();
    values.insert(values.end(), row.begin(), row.end());
  }
  return detail::from_host(values.data(), {rows.size(), columns}, dtype_of<T>, type, where);
}

/// An array of rank 0.
template <element T>
array asarray(T value, std::optional<dtype> type = {}, device where = default_device()) {
  return detail::from_host(&value, {}, dtype_of<T>, type, where);
}

/// An array whose values are unspecified until written.
INGOT_API array empty(const dims& shape, dtype type = float64, device where = default_device());
INGOT_API array zeros(const dims& shape, dtype type = float64, device where = default_device());
INGOT_API array ones(const dims& shape, dtype type = float64, device where = default_device());
/// Every element is `value`. The type defaults to value.type().
INGOT_API array full(const dims& shape, scalar value, std::optional<dtype> type = {},
                     device where = default_device());

/// These have x's shape and device, and its type unless `type` is given.
INGOT_API array empty_like(const array& x, std::optional<dtype> type = {});
INGOT_API array zeros_like(const array& x, std::optional<dtype> type = {});
INGOT_API array ones_like(const array& x, std::optional<dtype> type = {});
INGOT_API array full_like(const array& x, scalar value, std::optional<dtype> type = {});

/// 0, 1, ... below `stop`. The type defaults to int64 for integer arguments, else float64.
INGOT_API array arange(scalar stop, std::optional<dtype> type = {}, device where = default_device());
/// start, start + 1, ... before `stop`.
INGOT_API array arange(scalar start, scalar stop, dtype type, device where = default_device());
/// start, start + step, ... before `stop`.
INGOT_API array arange(scalar start, scalar stop, scalar step = 1, std::optional<dtype> type = {},
                       device where = default_device());

struct linspace_options {
  /// Whether `stop` is the last value.
  bool endpoint = true;
  ingot::dtype dtype = float64;
  ingot::device device = default_device();
};

/// `count` evenly spaced values from `start` to `stop`.
INGOT_API array linspace(double start, double stop, std::int64_t count, const linspace_options& options = {});

/// The identity matrix of order n.
INGOT_API array eye(std::int64_t n, dtype type = float64, device where = default_device());
/// Ones on the main diagonal, zeros elsewhere.
INGOT_API array eye(std::int64_t rows, std::int64_t columns, dtype type, device where = default_device());
/// Ones on diagonal k (above the main one if k > 0), zeros elsewhere.
INGOT_API array eye(std::int64_t rows, std::int64_t columns, std::int64_t k = 0, dtype type = float64,
                    device where = default_device());

enum class indexing {
  xy,  ///< The first two axes swapped, as for plots.
  ij,  ///< Axis i follows input i.
};

/// One coordinate array for each 1-D input, over the grid that they span.
INGOT_API std::vector<array> meshgrid(const std::vector<array>& coordinates, indexing order = indexing::xy);

}  // namespace ingot
