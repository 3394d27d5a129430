#include "ingot/histogram.hpp"

#include <cmath>
#include <limits>

#include "algorithm/arguments.hpp"
#include "algorithm/gather_scatter.hpp"
#include "algorithm/tally.hpp"
#include "core/fail.hpp"
#include "ingot/creation.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/reduction.hpp"
#include "manipulation/parts.hpp"
#include "parallel/failure_flag.hpp"

namespace ingot {

using namespace detail;
using namespace detail::algorithm;
using namespace kernel::algorithm;

namespace {

constexpr std::int64_t max_bins = 1 << 30;

/// The sum of the weights of each number below `length`.
array weigh(const array& numbers, const array& weights, std::int64_t length, bool deterministic) {
  array totals = zeros({length}, sum_type(weights.dtype()), numbers.device());
  scatter_add(totals, numbers, weights, {.mode = index_mode::clip, .deterministic = deterministic});
  return totals;
}

template <class T>
array count_numbers(const array& numbers, std::int64_t length) {
  array counts = zeros({length}, int64, numbers.device());
  step call("bincount", numbers.device());
  detail::algorithm::tally(call, occurrences<T>{call.read<T>(packed(numbers, dtype_of<T>)), length},
                           numbers.size(), call.write<kernel::u64>(counts), length);
  return counts;
}

/// Reads x as In and compares it with the edges as T. `span` is set if the bins are equal.
template <class In, class T>
array count_between(const array& x, const array& edges, std::optional<histogram_range> span,
                    const histogram_options& options) {
  const std::int64_t bins = edges.size() - 1;
  step call("histogram", x.device());
  intervals<In, T> terms{
      call.read<In>(packed(x, dtype_of<In>)), call.read<T>(packed(edges, dtype_of<T>)), bins, 0, 0, 0};
  if (span) {
    const double scale = static_cast<double>(bins) / (span->high - span->low);
    const double reach =
        std::max({std::abs(span->low), std::abs(span->high), double{std::numeric_limits<T>::min()}});
    terms.low = static_cast<T>(span->low);
    terms.scale = std::isnormal(static_cast<T>(scale)) ? static_cast<T>(scale) : 0;
    // The roundings of the edges and of the estimate, in bins.
    terms.doubt =
        static_cast<T>(4 * std::numeric_limits<T>::epsilon() * (reach * scale + static_cast<double>(bins)));
  }
  if (options.weights) {
    const array names = empty(x.shape(), int32, x.device());
    call.for_each(x.size(), name_bins<intervals<In, T>>{terms, call.write<kernel::i32>(names)});
    return weigh(names, *options.weights, bins + 1, options.deterministic)(slice(bins));
  }
  array counts = zeros({bins}, int64, x.device());
  detail::algorithm::tally(call, terms, x.size(), call.write<kernel::u64>(counts), bins);
  return counts;
}

bool fits_float32(dtype type) { return is_floating(type) && type != float64; }

histogram_result count_in_bins(const array& x, array edges, std::optional<histogram_range> span,
                               const histogram_options& options) {
  if (options.weights) broadcast_like("histogram", "weights", *options.weights, x);
  auto* count = count_between<double, double>;
  if (fits_float32(x.dtype())) {
    count = fits_float32(edges.dtype()) ? count_between<float, float> : count_between<float, double>;
  } else if (result_type(x.dtype(), int32) == int32) {
    count = x.dtype() == uint8 ? count_between<kernel::u8, double> : count_between<kernel::i32, double>;
  }
  array counts = count(x, edges, span, options);
  if (options.density) counts = counts / diff(edges.astype(float64)) / sum(counts);
  return {std::move(counts), std::move(edges)};
}

histogram_range range_of(const array& x) {
  if (x.size() == 0) return {0, 1};
  const std::vector<double> ends = stack({min(x), max(x)}).to_vector<double>();
  return {ends[0], ends[1]};
}

void check_bin_count(std::int64_t bins) {
  if (bins < 1 || bins > max_bins)
    fail<value_error>("histogram", "there are {} bins, but must be 1 to {}", bins, max_bins);
}

}  // namespace

array bincount(const array& x, const bincount_options& options) {
  constexpr const char* operation = "bincount";
  if (x.dtype() > uint64) fail<type_error>(operation, "it counts integers, not {}", x.dtype());
  if (options.minlength < 0)
    fail<value_error>(operation, "minlength is {}, but cannot be negative", options.minlength);
  if (options.weights) broadcast_like(operation, "weights", *options.weights, x);
  refuse_if_recording(operation, "it waits for the size of its result");
  std::int64_t length = options.minlength;
  if (x.size() > 0) {
    // A negative number wraps to the top, so one pass finds both.
    const auto greatest = max(x.astype(uint64)).item<std::uint64_t>();
    if (greatest > INT64_MAX && is_signed_integer(x.dtype())) {
      fail<value_error>(operation, "it cannot count {}, which is negative",
                        static_cast<std::int64_t>(greatest));
    }
    if (greatest >= INT64_MAX / 16) fail<size_error>(operation, "{} needs too many bins", greatest);
    length = std::max(length, static_cast<std::int64_t>(greatest) + 1);
  }
  const array numbers = x.dtype() == boolean ? x.astype(uint8) : x;
  if (options.weights) return weigh(numbers, *options.weights, length, options.deterministic);
  if (itemsize(x.dtype()) == 1) return count_numbers<kernel::u8>(numbers, length);
  return result_type(x.dtype(), int32) == int32 ? count_numbers<kernel::i32>(x, length)
                                                : count_numbers<kernel::i64>(x, length);
}

histogram_result histogram(const array& x, std::int64_t bins, const histogram_options& options) {
  require_ordered("histogram", x.dtype());
  check_bin_count(bins);
  histogram_range span = options.range ? *options.range : range_of(x);
  const dtype type = fits_float32(x.dtype()) ? float32 : float64;
  const double largest =
      type == float32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (!(-largest <= span.low && span.low <= span.high && span.high <= largest &&
        std::isfinite(span.high - span.low))) {
    fail<value_error>("histogram", "the range from {} to {} is not a finite interval in {}", span.low,
                      span.high, type);
  }
  if (span.low == span.high) span = {span.low - 0.5, span.high + 0.5};
  return count_in_bins(x, as_type(linspace(span.low, span.high, bins + 1, {.device = x.device()}), type),
                       span, options);
}

histogram_result histogram(const array& x, const array& edges, const histogram_options& options) {
  common_device("histogram", {x, edges});
  require_ordered("histogram", result_type(x.dtype(), edges.dtype()));
  require_vector("histogram", "the edges", edges);
  check_bin_count(std::max<std::int64_t>(edges.size() - 1, 0));
  if (options.range) fail<value_error>("histogram", "it takes edges or a range, not both");
  if (!holds_everywhere(edges(slice(0, -1)) <= edges(slice(1, none)))) {
    fail<value_error>("histogram", "the edges must not decrease or be NaN");
  }
  return count_in_bins(x, edges.copy(), {}, options);
}

}  // namespace ingot
