#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "fusion/transfer.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::sparse {

/// Holds what is kept of each block of a file until its size is known to be true. It grows with what it is
/// given, in slabs large enough for huge pages.
template <class Item>
class block_store {
 public:
  /// Room for the items of the block at this position in the file. Threads may call it at once.
  std::span<Item> add(std::int64_t position, std::size_t count) {
    if (count == 0) return {};
    const std::lock_guard lock(mutex_);
    if (count > spare_.size()) {
      const std::size_t items = std::max(count, std::min(8 * size_, largest_slab / sizeof(Item)));
      slabs_.push_back(empty({items * sizeof(Item)}, uint8, cpu));
      spare_ = {static_cast<Item*>(host_bytes(slabs_.back())), items};
    }
    const std::span<Item> room = spare_.first(count);
    spare_ = spare_.subspan(count);
    size_ += count;
    return blocks_[position] = room;
  }

  std::int64_t size() const { return static_cast<std::int64_t>(size_); }

  /// The blocks by position.
  const std::map<std::int64_t, std::span<Item>>& blocks() const { return blocks_; }

 private:
  static constexpr std::size_t largest_slab = std::size_t{32} << 20;

  std::mutex mutex_;
  std::vector<array> slabs_;
  std::span<Item> spare_;
  std::size_t size_ = 0;
  std::map<std::int64_t, std::span<Item>> blocks_;
};

}  // namespace ingot::detail::sparse
