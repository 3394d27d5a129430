#pragma once

#include "amg/strength.hpp"

namespace ingot::detail::amg {

/// A colour for each row, from 0, that differs for i and j wherever (i, j) or (j, i) is stored. It waits for
/// the device.
INGOT_API array colouring(const csr& a);

}  // namespace ingot::detail::amg
