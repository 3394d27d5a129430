#pragma once

#include "ingot/array.hpp"

// Distinct values. Inputs are flattened and need not be sorted. Elements are compared by ==, so -0 is +0 and
// each NaN is a value of its own.
namespace ingot {

struct unique_counts_result {
  array values;
  array counts;
};

struct unique_inverse_result {
  array values;
  /// In x's shape: where each element is in `values`.
  array inverse_indices;
};

struct unique_all_result {
  array values;
  /// Where each value first occurs in x.
  array indices;
  array inverse_indices;
  array counts;
};

/// Each value once, in ascending order.
INGOT_API array unique_values(const array& x);
inline array unique(const array& x) { return unique_values(x); }
INGOT_API unique_counts_result unique_counts(const array& x);
INGOT_API unique_inverse_result unique_inverse(const array& x);
INGOT_API unique_all_result unique_all(const array& x);

/// The first of each run of equal neighbours.
INGOT_API array unique_consecutive(const array& x);
/// The same with each run's length: a run-length encoding.
INGOT_API unique_counts_result unique_consecutive_counts(const array& x);

struct set_options {
  /// Both inputs are already in ascending order, so they are not sorted again.
  bool assume_sorted = false;
};

/// The values in either array, each once, in ascending order.
INGOT_API array union1d(const array& a, const array& b, const set_options& options = {});
/// Those in both.
INGOT_API array intersect1d(const array& a, const array& b, const set_options& options = {});
/// Those in a and not in b.
INGOT_API array setdiff1d(const array& a, const array& b, const set_options& options = {});
/// Those in exactly one.
INGOT_API array setxor1d(const array& a, const array& b, const set_options& options = {});

/// Whether each element of x is among `candidates`.
INGOT_API array isin(const array& x, const array& candidates);

}  // namespace ingot
