#pragma once

#include "ingot/array.hpp"

namespace ingot::detail {

/// The memory of a CPU array just made by empty(), to fill before anything else sees the array.
INGOT_API void* host_bytes(const array& fresh);

}  // namespace ingot::detail
