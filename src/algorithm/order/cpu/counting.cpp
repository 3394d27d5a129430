#include "algorithm/order/cpu/counting.hpp"

#include <utility>
#include <vector>

#include "algorithm/order/cpu/items.hpp"

namespace ingot::detail::order {
namespace {

i64 key_count(const row_set& rows) { return i64{1} << (8 * rows.width); }

class counted_row {
 public:
  counted_row(const sort_call& call, i64 row, bool threaded)
      : call_(call),
        reader_(call.rows, row),
        origin_(row * length_),
        // Each thread has a table, which must stay small beside its share.
        threads_(threaded ? threads_for(std::min(length_, length_ / keys_ * min_thread_elements / 4)) : 1) {}

  void sort() {
    std::vector<u8> has_ties(threads_);
    for_each_task(threads_, threads_, [&](int task) { has_ties[task] = count(task); });
    i64 next = 0;
    for (i64 key = 0; key < keys_; ++key) {
      for (int task = 0; task < threads_; ++task) next += std::exchange(places_[task * keys_ + key], next);
    }
    const bool keys_suffice = call_.payload_width == 0 && std::ranges::count(has_ties, 1) == 0;
    for_each_task(threads_, threads_, [&](int task) { keys_suffice ? fill(task) : move(task); });
  }

 private:
  bool count(int task) {
    i64* counts = &places_[task * keys_];
    bool has_ties = false;
    u32 keys[key_block];
    for_each_block(share_of(length_, task, threads_), [&](interval block) {
      has_ties |= reader_.encode(block, keys);
      for (i64 i = 0; i < block.size(); ++i) ++counts[keys[i]];
    });
    return has_ties;
  }

  /// Writes a share of the result from the counts alone. The first table says where each key starts.
  void fill(int task) const {
    u32 key = 0;
    u32 keys[key_block];
    for_each_block(share_of(length_, task, threads_), [&](interval block) {
      for (i64 at = block.first; at < block.end;) {
        while (key + 1 < keys_ && places_[key + 1] <= at) ++key;
        const i64 end = key + 1 < keys_ ? std::min(places_[key + 1], block.end) : block.end;
        std::fill(keys + (at - block.first), keys + (end - block.first), key);
        at = end;
      }
      reader_.decode(keys, block.size(), element_at(call_.sorted, origin_ + block.first, call_.rows.width));
    });
  }

  void move(int task) {
    i64* places = &places_[task * keys_];
    u32 keys[key_block];
    i64 targets[key_block];
    for_each_block(share_of(length_, task, threads_), [&](interval block) {
      reader_.encode(block, keys);
      for (i64 i = 0; i < block.size(); ++i) targets[i] = origin_ + places[keys[i]]++;
      const auto scatter = [&](const void* from, void* to, int width) {
        with_word(width, [&]<class Word>(Word /*tag*/) {
          const Word* source = static_cast<const Word*>(from) + origin_ + block.first;
          for (i64 i = 0; i < block.size(); ++i) static_cast<Word*>(to)[targets[i]] = source[i];
        });
      };
      if (call_.sorted != nullptr) scatter(call_.rows.data, call_.sorted, call_.rows.width);
      if (call_.payload != nullptr) return scatter(call_.payload, call_.sorted_payload, call_.payload_width);
      if (call_.sorted_payload == nullptr) return;
      for (i64 i = 0; i < block.size(); ++i)
        static_cast<i64*>(call_.sorted_payload)[targets[i]] = block.first + i;
    });
  }

  const sort_call& call_;
  const i64 length_ = call_.rows.length;
  const i64 keys_ = key_count(call_.rows);
  const key_reader<u32> reader_;
  const i64 origin_;
  const int threads_;
  /// For each thread and key: first a count, then the next place in the row.
  std::vector<i64> places_ = std::vector<i64>(threads_ * keys_);
};

}  // namespace

bool is_countable(const row_set& rows) { return rows.width <= 2 && rows.length >= 2 * key_count(rows); }

void counting_sort(const sort_call& call) {
  for_each_row(call.rows, [&](i64 row, bool threaded) { counted_row(call, row, threaded).sort(); });
}

}  // namespace ingot::detail::order
