#pragma once

#include <cstdint>
#include <optional>

#include "ingot/array.hpp"

namespace ingot::detail {

/// A word of host memory that kernels set with raise_flag(). Learning that all went well then takes a wait,
/// but no launch and no copy.
class failure_flag {
 public:
  /// It is out of use unless the call is to wait for the device, and may.
  failure_flag(device where, bool wait);
  failure_flag(const failure_flag&) = delete;
  failure_flag& operator=(const failure_flag&) = delete;

  /// For kernels on the device's current queue. Null if it is out of use.
  std::int32_t* address() const { return address_; }
  /// Issues a kernel that raises it if any element is true. It must be in use, and have no other writer.
  void raise_if_any(const array& faults) const;
  /// Waits for those kernels. If it is out of use, it is false at once.
  bool stayed_clear() const;

 private:
  device where_;
  std::optional<array> pinned_;
  std::int32_t on_host_ = 0;
  std::int32_t* address_ = nullptr;
};

/// any(mask).item<bool>() and all(mask).item<bool>(), less the copy from the GPU.
INGOT_API bool holds_anywhere(const array& mask);
INGOT_API bool holds_everywhere(const array& mask);

}  // namespace ingot::detail
