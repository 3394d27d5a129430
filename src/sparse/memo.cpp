#include "sparse/memo.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "core/caches.hpp"
#include "core/immortal.hpp"
#include "core/recorder.hpp"

namespace ingot::detail::sparse {
namespace {

struct live_memos {
  std::mutex mutex;
  std::unordered_set<const memo*> all;
};

}  // namespace

memo::memo() : replayed_(recorder::active() != nullptr) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    on_clear_caches(clear_all);
    on_out_of_memory(clear_all);
  });
  auto& live = immortal<live_memos>();
  const std::lock_guard lock(live.mutex);
  live.all.insert(this);
}

memo::~memo() {
  auto& live = immortal<live_memos>();
  const std::lock_guard lock(live.mutex);
  live.all.erase(this);
}

std::shared_ptr<void> memo::find(std::type_index type) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(entries_, type, &entry::type);
  return found == entries_.end() ? nullptr : found->value;
}

std::shared_ptr<void> memo::keep(std::type_index type, std::shared_ptr<void> value) const {
  if (replayed_ || recorder::active() != nullptr) return value;
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(entries_, type, &entry::type);
  if (found != entries_.end()) return found->value;
  entries_.push_back({type, value});
  return value;
}

void memo::clear_all() {
  // Entries may own memos, so they are destroyed after the locks are released.
  std::vector<entry> dropped;
  auto& live = immortal<live_memos>();
  const std::lock_guard lock(live.mutex);
  for (const memo* each : live.all) {
    const std::lock_guard entries_lock(each->mutex_);
    std::ranges::move(each->entries_, std::back_inserter(dropped));
    each->entries_.clear();
  }
}

}  // namespace ingot::detail::sparse
