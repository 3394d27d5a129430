#pragma once

#include <cstdint>
#include <memory>

namespace ingot::detail::dense {

struct alignas(128) scratch_chunk {
  char bytes[128];
};

/// Memory for one CPU thread, not cleared, and aligned for vectors of any width.
inline std::unique_ptr<scratch_chunk[]> vector_scratch(std::int64_t bytes) {
  return std::make_unique_for_overwrite<scratch_chunk[]>(bytes / sizeof(scratch_chunk) + 1);
}

}  // namespace ingot::detail::dense
