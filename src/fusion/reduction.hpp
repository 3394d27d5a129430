#pragma once

#include "ingot/array.hpp"

namespace ingot::detail {

/// Issues any(x) for an x that is not empty, with its byte of result in memory that x's device can write.
void any_into(void* result, const array& x);

/// The flat position of the first true element, or the size if there is none.
array first_true(const char* operation, const array& mask);

}  // namespace ingot::detail
