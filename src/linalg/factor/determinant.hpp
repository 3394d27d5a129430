#pragma once

#include "ingot/linalg/status.hpp"

// Determinants from their terms, which lie along the last axis.
namespace ingot::detail::dense {

array determinant_from(const array& terms);
linalg::slogdet_result log_determinant_from(const array& terms);

}  // namespace ingot::detail::dense
