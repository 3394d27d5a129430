#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingot/export.hpp"

namespace ingot {

/// Where an array lives: the CPU or one GPU. A device value always names a device that exists.
class INGOT_API device {
 public:
  /// The CPU.
  constexpr device() = default;
  /// From "cpu", "gpu" or "gpu:1" ("cuda" for "gpu" too, in any letter case). Throws device_error if absent.
  explicit device(std::string_view name);

  constexpr bool is_gpu() const { return ordinal_ >= 0; }
  /// The CUDA ordinal of a GPU; -1 for the CPU.
  constexpr int index() const { return ordinal_; }

  friend constexpr bool operator==(device a, device b) = default;
  friend device gpu(int index);

 private:
  std::int8_t ordinal_ = -1;
};

inline constexpr device cpu{};

/// The GPU with this CUDA ordinal. Throws device_error, with the reason, if there is none.
INGOT_API device gpu(int index = 0);

/// How many GPUs can be used; 0 with no driver or no CUDA module.
INGOT_API int gpu_count();

/// The CPU, then each GPU.
INGOT_API std::vector<device> devices();

/// The innermost device_scope of this thread, else INGOT_DEVICE, else the first GPU, else the CPU.
INGOT_API device default_device();

/// Sets this thread's default device until the end of the scope.
class INGOT_API device_scope {
 public:
  explicit device_scope(device where);
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope();

 private:
  std::optional<device> previous_;
};

struct device_properties {
  std::string name;
  std::int64_t memory_bytes = 0;
  /// Worker threads on the CPU; multiprocessors on a GPU.
  int processors = 0;
  /// The instruction set in use, such as "avx512" or "sm_90".
  std::string architecture;
};

INGOT_API device_properties properties(device where);

/// "cpu" or "gpu:0".
INGOT_API std::string to_string(device where);
INGOT_API std::ostream& operator<<(std::ostream& out, device where);

}  // namespace ingot
