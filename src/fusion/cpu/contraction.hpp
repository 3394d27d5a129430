#pragma once

#include "fusion/job.hpp"

namespace ingot::detail::host {

/// For the fast math mode: makes one fused multiply-add of each sum whose product nothing else reads.
void contract(job& work);

}  // namespace ingot::detail::host
