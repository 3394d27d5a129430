#pragma once

#include <cstdint>
#include <vector>

#include "core/shape.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::order {

/// Memory from the pool for the work that one call issues on a stream.
class scratch {
 public:
  explicit scratch(queue& stream) : stream_(stream) {}

  void* bytes(std::int64_t count) { return hold(empty({count}, uint8, stream_.where)); }
  void* zeroed_bytes(std::int64_t count) { return hold(zeros({divide_up(count, 8)}, uint64, stream_.where)); }

  template <class T>
  T* values(std::int64_t count) {
    return static_cast<T*>(bytes(count * std::int64_t{sizeof(T)}));
  }

 private:
  void* hold(array memory) { return address_for_write(held_.emplace_back(std::move(memory)), stream_); }

  queue& stream_;
  std::vector<array> held_;
};

}  // namespace ingot::detail::order
