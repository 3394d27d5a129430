#pragma once

#include <cstddef>

#include "core/queue.hpp"

// Copies between a GPU and pageable memory. The driver stages those on one thread, at a fraction of the bus's
// speed; large ones go through pinned buffers here, filled by all threads while the last one is on the bus.
namespace ingot::detail {

/// The host memory has been read when it returns.
void upload(queue& stream, void* destination, const void* source, std::size_t bytes);
/// The host memory has been written when it returns.
void download(queue& stream, void* destination, const void* source, std::size_t bytes);

}  // namespace ingot::detail
