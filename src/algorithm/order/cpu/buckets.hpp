#pragma once

#include <array>
#include <utility>
#include <vector>

#include "algorithm/order/cpu/sample.hpp"

namespace ingot::detail::order {

/// Deals a row's items into buckets of about one size, each wholly before the next.
template <class Key, class Item>
class bucketed_row {
 public:
  bucketed_row(const key_reader<Key>& reader, i64 length, int threads, Item* items) : reader_(reader) {
    const int buckets = std::min(2 * threads, max_buckets);
    const i64 per_bucket = std::min<i64>(256, length / buckets / 64);
    const std::vector<Item> sample = sorted_sample<Item>(reader, length, buckets * per_bucket);
    for (int bucket = 1; bucket < buckets; ++bucket) splitters_.push_back(sample[bucket * per_bucket]);

    std::vector<share> shares(threads);
    for_each_task(threads, threads,
                  [&](int task) { shares[task] = measure(share_of(length, task, threads)); });
    i64 next = 0;
    for (int bucket = 0; bucket < buckets; ++bucket) {
      for (share& each : shares) next += std::exchange(each.places[bucket], next);
      starts_[bucket + 1] = next;
    }
    has_ties_ = std::ranges::any_of(shares, &share::has_ties);
    for_each_task(threads, threads,
                  [&](int task) { deal(share_of(length, task, threads), shares[task], items); });
  }

  int count() const { return static_cast<int>(splitters_.size()) + 1; }
  interval places_of(int bucket) const { return {starts_[bucket], starts_[bucket + 1]}; }
  /// What key_reader::encode says of the whole row.
  bool has_ties() const { return has_ties_; }

 private:
  /// Each item is compared with every splitter, which vectors make cheap while there are few.
  static constexpr int max_buckets = 64;

  struct share {
    /// For each bucket: first a count, then the next place.
    std::array<i64, max_buckets> places{};
    bool has_ties = false;
  };

  share measure(interval part) const {
    share own;
    Item read[key_block];
    for_each_block(part, [&](interval block) {
      own.has_ties |= read_items(reader_, block, read);
      vectorised([&, size = static_cast<int>(block.size())] {
        Key earlier = 0;
        for (std::size_t bucket = 0; bucket < splitters_.size(); ++bucket) {
          Key below = 0;
          for (int i = 0; i < size; ++i) below += read[i] < splitters_[bucket];
          own.places[bucket] += below - std::exchange(earlier, below);
        }
        own.places[splitters_.size()] += size - earlier;
      });
    });
    return own;
  }

  void deal(interval part, const share& own, Item* items) const {
    constexpr int group = 64;
    Item* next[max_buckets];
    for (int bucket = 0; bucket < count(); ++bucket) next[bucket] = items + own.places[bucket];
    Item read[key_block] = {};
    for_each_block(part, [&](interval block) {
      read_items(reader_, block, read);
      vectorised([&, size = static_cast<int>(block.size())] {
        for (int start = 0; start < size; start += group) {
          Key buckets[group] = {};
          for (const Item splitter : splitters_) {
            for (int i = 0; i < group; ++i) buckets[i] += read[start + i] >= splitter;
          }
          for (int i = 0; i < std::min(group, size - start); ++i) *next[buckets[i]]++ = read[start + i];
        }
      });
    });
  }

  key_reader<Key> reader_;
  std::vector<Item> splitters_;
  std::array<i64, max_buckets + 1> starts_{};
  bool has_ties_ = false;
};

}  // namespace ingot::detail::order
