#include <hwy/highway.h>

#include <vector>

#include "algorithm/order/cpu/backend.hpp"
#include "algorithm/order/cpu/sample.hpp"
#include "algorithm/order/scratch.hpp"
#include "core/fail.hpp"
#include "core/trace.hpp"

namespace ingot::detail::order {
namespace {

template <class Key, class Item>
class row_sorter {
 public:
  row_sorter(queue& stream, const sort_call& call) : call_(call), memory_(stream) {}

  void run() {
    if (!should_share_rows(call_.rows)) return sort_separately();
    Item* spare = in_place() ? nullptr : memory_.values<Item>(length_);
    for (i64 row = 0; row < call_.rows.count; ++row) {
      sort_together(row, in_place() ? static_cast<Item*>(sorted_at(row * length_)) : spare);
    }
  }

 private:
  static constexpr bool is_tagged = sizeof(Item) > sizeof(Key);

  /// Whether the items fit where the result goes.
  bool in_place() const { return !is_tagged && call_.rows.width == sizeof(Item); }

  void* sorted_at(i64 at) const { return static_cast<std::byte*>(call_.sorted) + at * call_.rows.width; }

  /// Each thread takes whole rows, and short ones many at a time.
  void sort_separately() {
    const i64 rows = call_.rows.count;
    const int threads = static_cast<int>(std::min<i64>(threads_for(rows * length_), rows));
    const i64 batch = length_ > key_block ? 1 : 16 * divide_up(key_block / 16, length_);
    Item* spare = memory_.values<Item>(in_place() ? 0 : threads * batch * length_);
    for_each_task(threads, threads, [&](int task) {
      const interval own = share_of(rows, task, threads);
      for (i64 row = own.first; row < own.end; row += batch) {
        Item* items =
            in_place() ? static_cast<Item*>(sorted_at(row * length_)) : spare + task * batch * length_;
        sort_batch(row, std::min(batch, own.end - row), items);
      }
    });
  }

  void sort_batch(i64 first_row, i64 rows, Item* items) const {
    const key_reader<Key> reader(call_.rows, first_row);
    const bool has_ties = read_items(reader, {0, rows * length_}, items);
    sort_items(items, rows, length_);
    write(first_row, {0, rows * length_}, items);
    for (i64 row = first_row; has_ties && row < first_row + rows; ++row) restore_ties(row, 1);
  }

  /// A sample sort: the threads deal the row into buckets, and then each sorts some of those.
  void sort_together(i64 row, Item* items) const {
    const key_reader<Key> reader(call_.rows, row);
    const int threads = threads_for(length_);
    const int buckets = std::min(2 * threads, max_buckets);
    const i64 per_bucket = std::min<i64>(256, length_ / buckets / 64);
    const std::vector<Item> sample = sorted_sample<Item>(reader, length_, buckets * per_bucket);
    std::vector<Item> splitters;
    for (int bucket = 1; bucket < buckets; ++bucket) splitters.push_back(sample[bucket * per_bucket]);

    std::vector<bucket_table> places(threads);
    std::vector<u8> has_ties(threads);
    for_each_task(threads, threads, [&](int task) {
      has_ties[task] = count_buckets(reader, share_of(length_, task, threads), splitters, places[task]);
    });
    std::vector<i64> starts(buckets + 1, length_);
    i64 next = 0;
    for (int bucket = 0; bucket < buckets; ++bucket) {
      starts[bucket] = next;
      for (bucket_table& table : places) next += std::exchange(table[bucket], next);
    }
    for_each_task(threads, threads, [&](int task) {
      deal(reader, share_of(length_, task, threads), splitters, places[task], items);
    });
    for_each_task(buckets, threads, [&](int bucket) {
      const interval own{starts[bucket], starts[bucket + 1]};
      sort_items(items + own.first, 1, own.size());
      write(row, own, items + own.first);
    });
    if (std::ranges::count(has_ties, 1) > 0) restore_ties(row, threads);
  }

  static constexpr int max_buckets = 64;
  using bucket_table = std::array<i64, max_buckets>;

  static bool count_buckets(const key_reader<Key>& reader, interval part, const std::vector<Item>& splitters,
                            bucket_table& counts) {
    bool has_ties = false;
    Item block[key_block];
    for (i64 first = part.first; first < part.end; first += key_block) {
      const int size = static_cast<int>(std::min<i64>(key_block, part.end - first));
      has_ties |= read_items(reader, {first, first + size}, block);
      vectorised([&, size] {
        Key earlier = 0;
        for (std::size_t bucket = 0; bucket < splitters.size(); ++bucket) {
          Key below = 0;
          for (int i = 0; i < size; ++i) below += block[i] < splitters[bucket];
          counts[bucket] += below - std::exchange(earlier, below);
        }
        counts[splitters.size()] += size - earlier;
      });
    }
    return has_ties;
  }

  static void deal(const key_reader<Key>& reader, interval part, const std::vector<Item>& splitters,
                   bucket_table places, Item* items) {
    constexpr int group = 64;
    Item block[key_block] = {};
    for (i64 first = part.first; first < part.end; first += key_block) {
      const int size = static_cast<int>(std::min<i64>(key_block, part.end - first));
      read_items(reader, {first, first + size}, block);
      vectorised([&, size, items] {
        for (int start = 0; start < size; start += group) {
          Key buckets[group] = {};
          for (const Item splitter : splitters) {
            for (int i = 0; i < group; ++i) buckets[i] += block[start + i] >= splitter;
          }
          for (int i = 0; i < std::min(group, size - start); ++i)
            items[places[buckets[i]]++] = block[start + i];
        }
      });
    }
  }

  /// Writes the results for `part` of the elements from the start of a row on.
  void write(i64 row, interval part, const Item* items) const {
    const key_reader<Key> reader(call_.rows, row);
    const i64 origin = row * length_;
    if constexpr (is_tagged) {
      if (call_.sorted != nullptr) {
        gather<Key>(items, part.size(), reader.data(), call_.rows.width, sorted_at(origin + part.first));
      }
      const int width = call_.payload_width;
      void* moved = static_cast<std::byte*>(call_.sorted_payload) + (origin + part.first) * width;
      if (call_.payload != nullptr) {
        gather<Key>(items, part.size(), static_cast<const std::byte*>(call_.payload) + origin * width, width,
                    moved);
      } else {
        write_positions(items, part.size(), static_cast<i64*>(moved));
      }
    } else {
      reader.decode(items, part.size(), sorted_at(origin + part.first));
    }
  }

  /// The items are of one row, or of several whole ones.
  void write_positions(const Item* items, i64 count, i64* positions) const {
    for (i64 start = 0; start < count; start += length_) {
      const i64 end = std::min(start + length_, count);
      for (i64 i = start; i < end; ++i) positions[i] = position_of<Key>(items[i]) - start;
    }
  }

  void restore_ties(i64 row, int threads) const {
    const key_reader<Key> reader(call_.rows, row);
    void* sorted = sorted_at(row * length_);
    if (threads == 1) {
      const tie_counts all = reader.count_ties({0, length_});
      return reader.copy_ties({0, length_}, sorted, all.before_zeros, length_ - all.nans);
    }
    std::vector<tie_counts> counts(threads);
    for_each_task(threads, threads,
                  [&](int task) { counts[task] = reader.count_ties(share_of(length_, task, threads)); });
    for_each_task(threads, threads, [&](int task) {
      i64 first_zero = 0;
      i64 first_nan = length_;
      for (int other = 0; other < threads; ++other) {
        first_zero += counts[other].before_zeros + (other < task ? counts[other].zeros : 0);
        first_nan -= other >= task ? counts[other].nans : 0;
      }
      reader.copy_ties(share_of(length_, task, threads), sorted, first_zero, first_nan);
    });
  }

  const sort_call& call_;
  const i64 length_ = call_.rows.length;
  scratch memory_;
};

template <class Key>
void sort_with_keys(queue& stream, const sort_call& call) {
  if (call.payload_width == 0) return row_sorter<Key, Key>(stream, call).run();
  row_sorter<Key, tagged<Key>>(stream, call).run();
}

}  // namespace

std::string cpu_order::describe() const {
  return fmt::format("Highway {}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH);
}

void cpu_order::sort(queue& stream, const sort_call& call) {
  const row_set& rows = call.rows;
  const i64 size = rows.count * rows.length;
  report_launch(cpu, {size * rows.width, size * (rows.width + call.payload_width)},
                [&] { return fmt::format("sort of {} rows of {}", rows.count, rows.length); });
  if (needs_long_keys(rows)) return sort_with_keys<u64>(stream, call);
  sort_with_keys<u32>(stream, call);
}

}  // namespace ingot::detail::order

INGOT_DEFINE_MODULE(ingot::detail::order::cpu_order);
