#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "ingot/array.hpp"
#include "ingot/reduction.hpp"

// Sorting and selection, of every type but the complex ones. Equal elements keep their order, -0 equals +0,
// and NaN comes last in either direction.
namespace ingot {

struct sort_options {
  int axis = -1;
  bool descending = false;
};

/// A copy of x, sorted along an axis.
INGOT_API array sort(const array& x, const sort_options& options = {});
/// The int64 positions along the axis that would sort x.
INGOT_API array argsort(const array& x, const sort_options& options = {});

struct sort_by_key_result {
  array keys;
  array values;
};

/// The keys sorted, and the values moved with them. The values have any type, and broadcast to the keys.
INGOT_API sort_by_key_result sort_by_key(const array& keys, const array& values,
                                         const sort_options& options = {});

struct top_k_options {
  int axis = -1;
  /// False gives the k smallest.
  bool largest = true;
};

struct top_k_result {
  array values;
  /// int64 positions along the axis.
  array indices;
};

/// The k largest elements along an axis, largest first: the start of what sort and argsort would give.
INGOT_API top_k_result top_k(const array& x, std::int64_t k, const top_k_options& options = {});

/// What to give for a quantile that falls between two elements.
enum class quantile_method { linear, lower, higher, nearest, midpoint };

struct quantile_options {
  axes axis{};
  bool keepdims = false;
  quantile_method method = quantile_method::linear;
};

/// NaN if any element is NaN, or if there is none. Integers give float64.
INGOT_API array median(const array& x, const reduce_options& options = {});
/// The same for any q in [0, 1]. The methods that pick an element keep x's type.
INGOT_API array quantile(const array& x, double q, const quantile_options& options = {});
/// Several quantiles, along a new first axis.
INGOT_API array quantile(const array& x, const std::vector<double>& q, const quantile_options& options = {});
inline array quantile(const array& x, std::initializer_list<double> q, const quantile_options& options = {}) {
  return quantile(x, std::vector<double>(q), options);
}

}  // namespace ingot
