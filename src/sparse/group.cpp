#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "algorithm/order/rows.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "sparse/entries.hpp"

namespace ingot::detail::sparse {
namespace {

/// A counting sort on all threads. Each takes a part of the input, and has counters only from that part's
/// least key to its greatest, which in a banded matrix are few.
template <class Index>
class counting_sort {
 public:
  counting_sort(const Index* keys, std::int64_t size) : keys_(keys) {
    const std::int64_t parts = std::min<std::int64_t>(cpu_threads(), divide_up(size, default_grain));
    for (std::int64_t i = 0; i < parts; ++i) parts_.push_back({size * i / parts, size * (i + 1) / parts});
    for_each_part([&](part& own) { find_range(own); });
    while (parts_.size() > 1 && counter_count() > counters_per_key * size) join_pairs();
  }

  std::int64_t counter_count() const {
    return std::accumulate(parts_.begin(), parts_.end(), std::int64_t{0},
                           [](std::int64_t sum, const part& each) { return sum + each.span(); });
  }

  void count(Index* counters) {
    for (part& each : parts_) each.counters = std::exchange(counters, counters + each.span());
    for_each_part([&](const part own) {
      std::fill_n(own.counters, own.span(), 0);
      for (std::int64_t k = own.first; k < own.end; ++k) ++own.counters[keys_[k] - own.low];
    });
  }

  /// Turns each count into the place of that part's first element with that key.
  void find_places(Index* offsets, std::int64_t key_count) {
    std::vector<Index> block_starts(divide_up(key_count, block));
    const auto for_each_block = [&](auto body) {
      for_ranges(std::ssize(block_starts), default_grain / block, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t i = first; i < end; ++i) {
          body(block_starts[i], i * block, std::min((i + 1) * block, key_count));
        }
      });
    };
    for_each_block([&](Index& total, std::int64_t first, std::int64_t end) {
      std::fill(offsets + first, offsets + end, 0);
      for_each_counter(first, end, [&](std::int64_t key, Index& counter) {
        counter = std::exchange(offsets[key], offsets[key] + counter);
      });
      total = std::accumulate(offsets + first, offsets + end, Index{0});
    });
    std::exclusive_scan(block_starts.begin(), block_starts.end(), block_starts.begin(), Index{0});
    for_each_block([&](Index start, std::int64_t first, std::int64_t end) {
      std::exclusive_scan(offsets + first, offsets + end, offsets + first, start);
      for_each_counter(first, end, [&](std::int64_t key, Index& counter) { counter += offsets[key]; });
    });
    offsets[key_count] = static_cast<Index>(parts_.back().end);
  }

  void move(const Index* companion, Index* moved, Index* order) {
    for_each_part([=, keys = keys_](const part own) {
      for (std::int64_t k = own.first; k < own.end; ++k) {
        // Scattered keys miss the cache at the counter, and then where it points.
        if (k + 2 * lookahead < own.end) {
          __builtin_prefetch(own.counters + (keys[k + 2 * lookahead] - own.low), 1);
          const Index soon = own.counters[keys[k + lookahead] - own.low];
          __builtin_prefetch(moved + soon, 1);
          __builtin_prefetch(order + soon, 1);
        }
        const Index place = own.counters[keys[k] - own.low]++;
        moved[place] = companion[k];
        order[place] = static_cast<Index>(k);
      }
    });
  }

 private:
  static constexpr std::int64_t counters_per_key = 4;
  static constexpr std::int64_t block = 4096;
  static constexpr std::int64_t lookahead = 16;

  struct part {
    std::int64_t first;
    std::int64_t end;
    std::int64_t low = 0;
    std::int64_t high = 0;
    Index* counters = nullptr;

    std::int64_t span() const { return high - low + 1; }
  };

  template <class Body>
  void for_each_part(Body body) {
    for_ranges(std::ssize(parts_), 1, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i) body(parts_[i]);
    });
  }

  template <class Body>
  void for_each_counter(std::int64_t first, std::int64_t end, Body body) const {
    for (const part each : parts_) {
      const std::int64_t stop = std::min(end, each.high + 1);
      for (std::int64_t key = std::max(first, each.low); key < stop; ++key) {
        body(key, each.counters[key - each.low]);
      }
    }
  }

  void find_range(part& own) const {
    Index low = keys_[own.first];
    Index high = low;
    for (std::int64_t k = own.first; k < own.end; ++k) {
      low = std::min(low, keys_[k]);
      high = std::max(high, keys_[k]);
    }
    own.low = low;
    own.high = high;
  }

  void join_pairs() {
    std::vector<part> joined;
    for (std::size_t i = 0; i < parts_.size(); i += 2) {
      const part& a = parts_[i];
      const part& b = parts_[std::min(i + 1, parts_.size() - 1)];
      joined.push_back({a.first, b.end, std::min(a.low, b.low), std::max(a.high, b.high)});
    }
    parts_ = std::move(joined);
  }

  const Index* keys_;
  std::vector<part> parts_;
};

grouping group_by_counting(const array& keys, std::int64_t count, const array& companion) {
  grouping result{empty({count + 1}, keys.dtype(), cpu), empty_like(keys), empty_like(keys)};
  with_index_type(keys.dtype(), [&]<class Index>(Index) {
    step call("group by key", cpu);
    counting_sort<Index> sort(call.read<Index>(keys), keys.size());
    sort.count(call.write<Index>(empty({sort.counter_count()}, keys.dtype(), cpu)));
    sort.find_places(call.write<Index>(result.offsets), count);
    const Index* carried = call.read<Index>(companion);
    Index* moved = call.write<Index>(result.moved);
    Index* order = call.write<Index>(result.order);
    call.on_cpu([&] { sort.move(carried, moved, order); });
  });
  return result;
}

grouping group_by_radix(const array& keys, std::int64_t count, const array& companion) {
  const array positions = arange(keys.size(), keys.dtype(), keys.device());
  const array sorted = empty_like(keys);
  const array places = empty_like(keys);
  const auto used_bytes = static_cast<int>(divide_up(std::bit_width<std::uint64_t>((count - 1) | 1), 8));
  order::sort_rows(keys, false,
                   {.sorted = &sorted,
                    .payload = &positions,
                    .sorted_payload = &places,
                    .equal_bytes = itemsize(keys.dtype()) - used_bytes});
  return {offsets_from_rows(sorted, count), places, gathered(companion, places)};
}

}  // namespace

grouping group_by(const array& keys, std::int64_t count, const array& companion) {
  if (keys.size() == 0) return {zeros({count + 1}, keys.dtype(), keys.device()), keys, companion};
  return (keys.device().is_gpu() ? group_by_radix : group_by_counting)(keys, count, companion);
}

}  // namespace ingot::detail::sparse
