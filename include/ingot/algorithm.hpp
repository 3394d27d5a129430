#pragma once

#include <concepts>
#include <cstdint>

#include "ingot/array.hpp"

// Filtering and searching. Elements are taken in row-major order, and positions are int64.
namespace ingot {

/// A function from an array to an array, such as [](auto x) { return x > 0; }.
template <class Function>
concept array_function =
    !std::is_convertible_v<Function, array> && requires(Function function, const array& x) {
  { function(x) } -> std::convertible_to<array>;
};

/// A vector of the elements for which the mask, a boolean array that broadcasts to x, is true.
INGOT_API array copy_if(const array& x, const array& mask);

struct partition_result {
  /// A vector of the elements that passed, and then of the others, each in their first order.
  array values;
  /// How many passed.
  array count;
};

INGOT_API partition_result stable_partition(const array& x, const array& mask);

/// The position of the first element that passes, or x.size() if none does.
INGOT_API array find_if(const array& x, const array& mask);
INGOT_API array find(const array& x, operand value);
INGOT_API array count_if(const array& x, const array& mask);
INGOT_API array count(const array& x, operand value);

template <array_function Predicate>
array copy_if(const array& x, Predicate passes) {
  return copy_if(x, array(passes(x)));
}
template <array_function Predicate>
partition_result stable_partition(const array& x, Predicate passes) {
  return stable_partition(x, array(passes(x)));
}
template <array_function Predicate>
array find_if(const array& x, Predicate passes) {
  return find_if(x, array(passes(x)));
}
template <array_function Predicate>
array count_if(const array& x, Predicate passes) {
  return count_if(x, array(passes(x)));
}

/// function(x), which fuses like any expression: sum(transform(x, f)) is one kernel.
template <array_function Function>
array transform(const array& x, Function function) {
  return function(x);
}

/// Which end of a run of equal elements a search gives.
enum class side { left, right };

struct search_options {
  ingot::side side = side::left;
};

/// Where each value would go in a vector that is sorted as sort() leaves it.
INGOT_API array searchsorted(const array& sorted, operand values, const search_options& options = {});
/// Two sorted vectors as one. Of equal elements, those of `a` come first.
INGOT_API array merge(const array& a, const array& b);

}  // namespace ingot
