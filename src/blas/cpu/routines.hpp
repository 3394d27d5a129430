#pragma once

#include "blas/routine/call.hpp"

namespace ingot::detail {

/// blas_backend::run on OpenBLAS.
void openblas_routine(const routine_call& call);

}  // namespace ingot::detail
