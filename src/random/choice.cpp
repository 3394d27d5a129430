#include <bit>
#include <cmath>

#include "core/recorder.hpp"
#include "core/shape.hpp"
#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/indexing.hpp"
#include "ingot/random.hpp"
#include "ingot/scan.hpp"
#include "ingot/sort.hpp"
#include "ingot/views.hpp"
#include "random/checks.hpp"
#include "random/transforms.hpp"

namespace ingot::random {

using namespace detail;

namespace {

void require_count(const char* operation, std::int64_t n) {
  if (n < 0) fail<value_error>(operation, "the number of items, {}, is negative", n);
}

/// The weights in float64, with the greatest scaled to 1. `needed` of them must be above 0.
array relative_weights(const array& weights, std::int64_t n, std::int64_t needed, device where) {
  if (weights.shape() != dims{n}) {
    fail<shape_error>("choice", "weights of shape {} do not fit {} items", weights.shape(), n);
  }
  require_same_device("choice", where, weights.device());
  const auto [least, greatest] = checked_extremes("choice", weights);
  if (!(least >= 0) || std::isinf(greatest)) {
    fail<value_error>("choice", "the weight {} is negative or not finite", least >= 0 ? greatest : least);
  }
  const std::int64_t positive = least > 0 ? n : count_nonzero(weights).item<std::int64_t>();
  if (positive < needed) {
    fail<value_error>("choice", "{} weights are above 0, and it needs {}", positive, needed);
  }
  return as_type(weights, float64) / greatest;
}

/// Running totals of the weights as integers that add up to about 2^62. Being exact, they are the same on
/// every device, and an item of no weight has no width.
array running_shares(const array& weights) {
  const int headroom = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(weights.size())));
  const double coarse = std::ldexp(1.0, 62 - headroom);
  const array total_at_most = sum((weights * coarse).astype(int64) + 1);
  return cumulative_sum((weights * (0x1p62 * coarse / total_at_most)).astype(int64));
}

/// The draws with each repeat moved to the end, and the others still in order.
array repeats_last(const array& draws) {
  auto [sorted, places] = sort_by_key(draws, arange(draws.size(), int64, draws.device()));
  const slice later(1, none);
  places(later) += (sorted(later) == sorted(slice(-1))) * draws.size();
  return sort_by_key(places, sorted).values;
}

/// The slices of x at `indices`, whose shape replaces the axis.
array slices_at(const array& x, const array& indices, int axis) {
  // They are in range, and checking would wait for the device.
  return take(x, indices, {.axis = axis, .mode = index_mode::clip});
}

/// What `draw` returns. If a step after its bits fails, as for want of memory, `offset` goes back.
template <class Function>
array all_or_nothing(std::uint64_t& offset, Function draw) {
  const std::uint64_t before = offset;
  try {
    return draw();
  } catch (...) {
    // A recording has already counted those blocks into each replay.
    if (recorder::active() == nullptr) offset = before;
    throw;
  }
}

}  // namespace

array generator::shuffled(const char* operation, std::int64_t n, device where) {
  return argsort(words(operation, {n}, uint64, where));
}

array generator::permutation(std::int64_t n, device where) {
  require_count("permutation", n);
  return all_or_nothing(offset_, [&] { return shuffled("permutation", n, where); });
}

array generator::permutation(const array& x, int axis) {
  axis = normalize_axis("permutation", axis, x.ndim());
  return all_or_nothing(
      offset_, [&] { return slices_at(x, shuffled("permutation", x.shape(axis), x.device()), axis); });
}

array generator::chosen(std::int64_t n, const dims& shape, const choice_options& options, device where) {
  const std::int64_t count = checked_size("choice", shape, int64);
  const std::int64_t needed = options.replace ? std::min<std::int64_t>(count, 1) : count;
  if (needed > n) {
    fail<value_error>("choice", "cannot choose {} of {} items{}", count, n,
                      options.replace ? "" : " without replacement");
  }
  const array weights = options.weights ? relative_weights(*options.weights, n, needed, where) : array();
  if (count == 0) return empty(shape, int64, where);

  if (options.replace) {
    if (!options.weights) return integers_from("choice", 0, n - 1, shape, int64, where);
    const array ends = running_shares(weights);
    return searchsorted(ends, below("choice", ends(-1), shape, where).astype(int64), {.side = side::right});
  }

  array order;
  if (options.weights) {
    // With Gumbel noise on the log weights, the largest come in the order of successive draws.
    const array unit = open_unit_interval(words("choice", {n}, uint64, where), float64);
    order = top_k(log(as_type(*options.weights, float64)) - log(-log(unit)), count).indices;
  } else if (count + 64 <= n / 16) {
    // A few of many cost no more than the few. These hold too few distinct items with a chance under 2^-192.
    order = repeats_last(below("choice", n, {2 * count + 64}, where).astype(int64));
  } else {
    order = shuffled("choice", n, where);
  }
  return reshape(order.size() == count ? order : order(slice(count)).copy(), shape);
}

array generator::choice(std::int64_t n, const dims& shape, const choice_options& options) {
  require_count("choice", n);
  const device where = options.weights ? options.weights->device() : default_device();
  return all_or_nothing(offset_, [&] { return chosen(n, shape, options, where); });
}

array generator::choice(const array& x, const dims& shape, const choice_options& options) {
  const int axis = normalize_axis("choice", options.axis, x.ndim());
  return all_or_nothing(
      offset_, [&] { return slices_at(x, chosen(x.shape(axis), shape, options, x.device()), axis); });
}

}  // namespace ingot::random
