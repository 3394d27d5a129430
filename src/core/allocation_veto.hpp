#pragma once

#include "ingot/export.hpp"

namespace ingot::detail {

/// True to have the allocation fail, as it would with no memory left. Any thread may call it.
using allocation_veto = bool (*)();

/// Has every pool ask `veto` before it hands out a block, so that tests reach each point of failure. Null
/// ends that.
INGOT_API void set_allocation_veto(allocation_veto veto);

}  // namespace ingot::detail
