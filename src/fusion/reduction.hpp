#pragma once

#include "ingot/array.hpp"

namespace ingot::detail {

/// Issues any(x) for an x that is not empty, with its byte of result in memory that x's device can write.
void any_into(void* result, const array& x);

}  // namespace ingot::detail
