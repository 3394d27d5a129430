#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/shape.hpp"

namespace ingot::detail {

/// Zeroed memory for one thread, aligned to a cache line.
class cpu_scratch {
 public:
  explicit cpu_scratch(std::int64_t bytes) : lines_(divide_up(bytes, sizeof(line))) {}
  std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }

 private:
  struct alignas(64) line {
    std::byte bytes[64];
  };
  std::vector<line> lines_;
};

}  // namespace ingot::detail
