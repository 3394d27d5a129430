#include "ingot/sets.hpp"

#include "algorithm/arguments.hpp"
#include "algorithm/compaction.hpp"
#include "algorithm/runs.hpp"
#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/indexing.hpp"
#include "ingot/scan.hpp"
#include "ingot/sort.hpp"
#include "manipulation/parts.hpp"

namespace ingot {

using namespace detail;
using namespace detail::algorithm;

namespace {

/// Indices that are made here are in range, and need no check.
constexpr index_mode trusted = index_mode::clip;

array sorted_vector(const char* operation, const array& x) {
  require_ordered(operation, x.dtype());
  return sort(flattened(x));
}

array contains(const array& sorted, const array& x) {
  if (sorted.size() == 0) return zeros(x.shape(), boolean, x.device());
  return take(sorted, searchsorted(sorted, x), {.mode = trusted}) == x;
}

/// Two inputs as sorted vectors, of their common type unless they keep their own.
struct sorted_inputs {
  array a;
  array b;

  sorted_inputs(const char* operation, const array& first, const array& second, const set_options& options,
                bool keep_types = false) {
    common_device(operation, {first, second});
    const dtype type = result_type(first.dtype(), second.dtype());
    require_ordered(operation, type);
    const auto prepared = [&](const array& x) {
      const array vector = flattened(keep_types ? x : as_type(x, type));
      return options.assume_sorted ? vector : sort(vector);
    };
    a = prepared(first);
    b = prepared(second);
  }
};

}  // namespace

array unique_consecutive(const array& x) {
  const array vector = flattened(x);
  return compaction("unique", run_heads(vector)).selected(vector);
}

unique_counts_result unique_consecutive_counts(const array& x) {
  const array vector = flattened(x);
  const runs groups("unique", vector);
  return {groups.firsts(vector), groups.lengths()};
}

array unique_values(const array& x) { return unique_consecutive(sorted_vector("unique", x)); }

unique_counts_result unique_counts(const array& x) {
  return unique_consecutive_counts(sorted_vector("unique", x));
}

unique_inverse_result unique_inverse(const array& x) {
  unique_all_result all = unique_all(x);
  return {std::move(all.values), std::move(all.inverse_indices)};
}

unique_all_result unique_all(const array& x) {
  require_ordered("unique", x.dtype());
  const auto [sorted, order] = sort_by_key(flattened(x), arange(x.size(), int64, x.device()));
  const runs groups("unique", sorted);
  const array inverse = empty(x.shape(), int64, x.device());
  put(inverse, order, cumulative_sum(groups.heads, {.initial = -1}),
      {.mode = trusted, .deterministic = false});
  return {groups.firsts(sorted), groups.firsts(order), inverse, groups.lengths()};
}

array union1d(const array& a, const array& b, const set_options& options) {
  const sorted_inputs both("union1d", a, b, options);
  return unique_consecutive(merge(both.a, both.b));
}

array intersect1d(const array& a, const array& b, const set_options& options) {
  const sorted_inputs both("intersect1d", a, b, options);
  return copy_if(both.a, run_heads(both.a) && contains(both.b, both.a));
}

array setdiff1d(const array& a, const array& b, const set_options& options) {
  const sorted_inputs both("setdiff1d", a, b, options, true);
  return copy_if(both.a, run_heads(both.a) && !contains(both.b, both.a));
}

array setxor1d(const array& a, const array& b, const set_options& options) {
  const sorted_inputs both("setxor1d", a, b, options);
  const array merged = merge(unique_consecutive(both.a), unique_consecutive(both.b));
  return copy_if(merged, runs_of_one(merged));
}

array isin(const array& x, const array& candidates) {
  common_device("isin", {x, candidates});
  require_ordered("isin", x.dtype());
  return contains(sorted_vector("isin", candidates), x);
}

}  // namespace ingot
