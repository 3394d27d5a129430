#pragma once

#include <memory>
#include <mutex>
#include <typeindex>
#include <vector>

#include "ingot/export.hpp"

namespace ingot::detail::sparse {

/// What has been worked out from something that never changes, by type. Threads may share it.
/// clear_caches() empties it, and so may any allocation, so hold the pointer to an entry while using it.
/// Nothing is kept while a thread records, since its arrays hold no values yet.
class INGOT_API memo {
 public:
  memo();
  memo(const memo&) = delete;
  memo& operator=(const memo&) = delete;
  ~memo();

  /// Null if none is kept.
  template <class T>
  std::shared_ptr<T> find() const {
    return std::static_pointer_cast<T>(find(typeid(T)));
  }

  /// The kept T, or else make()'s. Two threads may both make one; they then get the same.
  template <class T, class Make>
  std::shared_ptr<T> get(Make make) const {
    if (auto kept = find<T>()) return kept;
    return std::static_pointer_cast<T>(keep(typeid(T), std::shared_ptr<T>(new T(make()))));
  }

 private:
  struct entry {
    std::type_index type;
    std::shared_ptr<void> value;
  };

  std::shared_ptr<void> find(std::type_index type) const;
  std::shared_ptr<void> keep(std::type_index type, std::shared_ptr<void> value) const;
  static void clear_all();

  /// Made in a recording, so each replay may change what it describes. It keeps nothing.
  bool replayed_;
  mutable std::mutex mutex_;
  mutable std::vector<entry> entries_;
};

}  // namespace ingot::detail::sparse
