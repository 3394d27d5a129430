#pragma once

#include <optional>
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

/// A word of host memory that a kernel sets if any of its codes is not `success`. Learning that all went well
/// then takes a wait, but no launch and no copy.
class failure_flag {
 public:
  /// It is out of use unless the call is to wait for the device, and may.
  failure_flag(device where, bool wait);
  failure_flag(const failure_flag&) = delete;
  failure_flag& operator=(const failure_flag&) = delete;

  /// For kernels on the device's current queue. Null if it is out of use.
  std::int32_t* address() const { return address_; }
  /// Waits for those kernels. If it is out of use, it is false at once, and the codes must be settled.
  bool stayed_clear() const;

 private:
  device where_;
  std::optional<array> pinned_;
  std::int32_t on_host_ = 0;
  std::int32_t* address_ = nullptr;
};

}  // namespace ingot::detail::dense
