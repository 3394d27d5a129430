#include <hwy/highway.h>

#include <vector>

#include "algorithm/order/cpu/backend.hpp"
#include "algorithm/order/cpu/buckets.hpp"
#include "algorithm/order/cpu/counting.hpp"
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

  void* sorted_at(i64 at) const { return element_at(call_.sorted, at, call_.rows.width); }

  /// Each thread takes whole rows, and short ones many at a time.
  void sort_separately() {
    const i64 rows = call_.rows.count;
    const int threads = threads_for_rows(call_.rows);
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
    const int threads = threads_for(length_);
    const bucketed_row<Key, Item> buckets(key_reader<Key>(call_.rows, row), length_, threads, items);
    for_each_task(buckets.count(), threads, [&](int bucket) {
      const interval own = buckets.places_of(bucket);
      sort_items(items + own.first, 1, own.size());
      write(row, own, items + own.first);
    });
    if (buckets.has_ties()) restore_ties(row, threads);
  }

  /// Writes the results for `part` of the elements from the start of a row on.
  void write(i64 row, interval part, const Item* items) const {
    const i64 origin = row * length_;
    if (call_.sorted != nullptr) {
      write_elements(key_reader<Key>(call_.rows, row), items, part.size(), sorted_at(origin + part.first),
                     call_.rows.width);
    }
    if constexpr (is_tagged) {
      const int width = call_.payload_width;
      void* moved = element_at(call_.sorted_payload, origin + part.first, width);
      if (call_.payload != nullptr) {
        gather<Key>(items, part.size(), element_at(call_.payload, origin, width), width, moved);
      } else {
        write_positions(items, part.size(), static_cast<i64*>(moved));
      }
    }
  }

  /// The items are of one row, or of several whole ones.
  void write_positions(const Item* items, i64 count, i64* positions) const {
    for (i64 start = 0; start < count; start += length_) {
      const i64 end = std::min(start + length_, count);
      for (i64 i = start; i < end; ++i) positions[i] = position_of<Key>(items[i]) - start;
    }
  }

  /// Overwrites the sorted zeros and NaNs with the row's own.
  void restore_ties(i64 row, int threads) const {
    if (call_.sorted == nullptr) return;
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
  if (is_countable(rows)) return counting_sort(call);
  if (needs_long_keys(rows)) return sort_with_keys<u64>(stream, call);
  sort_with_keys<u32>(stream, call);
}

}  // namespace ingot::detail::order

INGOT_DEFINE_MODULE(ingot::detail::order::cpu_order);
