#pragma once

#include <string_view>

#include "ingot/linalg/status.hpp"

namespace ingot::detail::dense {

/// What a positive code stands for.
enum class breakdown : std::uint8_t { zero_pivot, minor_not_positive };

/// Waits for the codes, and says whether all are `success`.
bool all_succeeded(std::string_view operation, const array& codes);

/// Ends a solver. `codes` has one linalg::status_code for each matrix of `batch`, in any shape. They go to
/// the caller's `status` if that is not null; otherwise this waits for them, and throws for the first
/// failure.
void settle_status(std::string_view operation, const array& codes, const dims& batch, array* status,
                   breakdown meaning = breakdown::zero_pivot);

}  // namespace ingot::detail::dense
