#pragma once

#include <bit>
#include <vector>

#include "algorithm/kernel/tally.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::algorithm {

template <class Terms>
void tally_on_gpu(step& call, const Terms& terms, std::int64_t count, typename Terms::amount* bins,
                  std::int64_t bin_count) {
  using in_blocks = kernel::algorithm::tally<Terms, true>;
  constexpr std::int64_t shared_limit = 48 << 10;
  constexpr std::int64_t blocks_per_multiprocessor = 4;
  const std::int64_t bytes = bin_count * sizeof(typename in_blocks::partial);
  const std::int64_t batches = divide_up(count, in_blocks::threads * in_blocks::batch);
  if (bytes > shared_limit || count < 8 * bin_count) {
    return call.launch(kernel::algorithm::tally<Terms, false>{terms, count, bins, bin_count, 1}, batches);
  }
  const auto copies =
      static_cast<int>(std::bit_floor<std::uint64_t>(std::min<std::int64_t>(32, shared_limit / bytes)));
  const std::int64_t blocks =
      std::min({batches, count / (4 * bin_count), blocks_per_multiprocessor * multiprocessors(call.where())});
  call.launch(in_blocks{terms, count, bins, bin_count, copies}, std::max(blocks, divide_up(count, INT32_MAX)),
              static_cast<int>(bytes * copies));
}

template <bool Shared, class Terms>
void tally_range(const Terms terms, std::int64_t first, std::int64_t end, typename Terms::amount* bins) {
  for (std::int64_t i = first; i < end; ++i) {
    const auto [bin, amount] = terms.term(terms.fetch(i));
    if (bin < 0) continue;
    if constexpr (Shared) {
      kernel::algorithm::tally_atomic<Terms::rule>(bins + bin, amount);
    } else {
      kernel::algorithm::tally_alone<Terms::rule>(bins[bin], amount);
    }
  }
}

template <class Terms>
void tally_on_cpu(const Terms& terms, std::int64_t count, typename Terms::amount* bins,
                  std::int64_t bin_count) {
  const int threads = cpu_threads();
  const bool few_bins = bin_count * threads * cpu_atomic_cost <= count;
  if (count <= default_grain || threads < (few_bins ? 2 : cpu_atomic_cost))
    return tally_range<false>(terms, 0, count, bins);
  for_ranges(count, std::max(default_grain, count / threads), [&](std::int64_t first, std::int64_t end) {
    if (!few_bins) return tally_range<true>(terms, first, end, bins);
    std::vector<typename Terms::amount> own(bin_count);
    tally_range<false>(terms, first, end, own.data());
    for (std::int64_t bin = 0; bin < bin_count; ++bin) {
      if (own[bin] != 0) kernel::algorithm::tally_atomic<Terms::rule>(bins + bin, own[bin]);
    }
  });
}

/// Adds terms 0 to count - 1, in any order, to `bin_count` amounts that the step writes.
template <class Terms>
void tally(step& call, const Terms& terms, std::int64_t count, typename Terms::amount* bins,
           std::int64_t bin_count) {
  if (count == 0) return;
  if (call.on_gpu()) return tally_on_gpu(call, terms, count, bins, bin_count);
  call.on_cpu([&] { tally_on_cpu(terms, count, bins, bin_count); });
}

}  // namespace ingot::detail::algorithm
