#pragma once

#include "ingot/array.hpp"

namespace ingot::detail {

/// The product of a real symmetric matrix on the CPU, of which one triangle is read once, and a vector of its
/// type. Both may have any strides. The bits do not depend on the number of threads.
array symmetric_times_vector(const array& a, bool lower, const array& x);

}  // namespace ingot::detail
