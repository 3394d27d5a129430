#pragma once

#include <cstddef>
#include <cstdint>

#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/spin_lock.hpp"
#include "core/usage.hpp"
#include "ingot/error.hpp"
#include "ingot/memory.hpp"

namespace ingot::detail {

class memory_pool;

/// A piece of memory with its users. They stay with it in the cache, so reusing it is just another write.
struct block {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  usage users;
  /// Null for the caller's memory, which `release` hands back.
  memory_pool* pool = nullptr;
  void (*release)(void* owner) = nullptr;
  void* owner = nullptr;
  /// Links blocks that are waiting to be freed.
  block* next = nullptr;
};

/// Rounds up to one of eight sizes for each doubling, so that near sizes share blocks; by under 2 MiB.
std::size_t size_class(std::size_t bytes);

/// A cache of freed blocks, by size, in front of one source of memory.
class memory_pool {
 public:
  enum class source : std::uint8_t { host, pinned, gpu };

  memory_pool(source kind, device where);

  /// A block that `work` may write. Frees the caches and tries again before it throws memory_error.
  block* allocate(std::string_view operation, std::size_t bytes, queue& work);
  void recycle(block* memory) noexcept;
  void trim();

  bool is_pinned() const { return kind_ == source::pinned; }
  device where() const { return where_; }
  memory_statistics statistics();
  void reset_peak();

 private:
  block* take_cached(std::size_t bytes, const queue& work);
  block* evict_down_to(std::int64_t bytes);
  void* ask_system(std::size_t bytes, queue& work) const;
  void give_to_system(block* list) const noexcept;
  void count_in_use(std::size_t bytes);

  source kind_;
  device where_;
  std::int64_t cache_limit_;
  spin_lock mutex_;
  std::unordered_map<std::size_t, std::vector<block*>> cached_;
  memory_statistics statistics_;
};

memory_pool& pool_of(device where);
/// Page-locked memory where there is a GPU, else the CPU's pool.
memory_pool& pinned_pool();
/// The pools in use so far.
std::vector<memory_pool*> open_pools();

/// Frees the device's cached memory after an allocation has failed. False if that is not possible now.
INGOT_API bool make_room_on(device where);

/// Calls a function that takes memory from a vendor's library, once more if that runs out.
template <class Function>
void retry_if_out_of_memory(device where, Function function) {
  try {
    return function();
  } catch (const memory_error&) {
    if (!make_room_on(where)) throw;
  }
  function();
}

/// Returns a block to its pool or its owner.
void free_block(block* memory) noexcept;

}  // namespace ingot::detail
