#pragma once

#include "ingot/array.hpp"

namespace ingot {

/// The matrix product, by NumPy's rules: a vector is a row on the left and a column on the right, and
/// leading axes are batch axes that broadcast. The common type must be float32, float64 or complex.
INGOT_API array matmul(const array& a, const array& b);

}  // namespace ingot
