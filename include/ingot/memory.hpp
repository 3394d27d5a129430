#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "ingot/array.hpp"

// Arrays over the caller's memory, copies between devices, and the pool.
namespace ingot {

struct wrap_options {
  /// In elements, and may be negative. Row-major by default.
  std::optional<dims> strides{};
  /// Where the pointer points.
  ingot::device device = cpu;
  /// Called with `owner` once no array and no queued work uses the memory. Not called if wrap throws.
  void (*release)(void* owner) = nullptr;
  void* owner = nullptr;
};

/// An array over the caller's memory, with no copy. `first` is the element at index (0, ..., 0).
INGOT_API array wrap(void* first, dtype type, const dims& shape, const wrap_options& options = {});
/// The same, read-only.
INGOT_API array wrap(const void* first, dtype type, const dims& shape, const wrap_options& options = {});

template <class T>
requires element<std::remove_const_t<T>> array wrap(T* first, const dims& shape,
                                                    const wrap_options& options = {}) {
  return wrap(first, dtype_of<std::remove_const_t<T>>, shape, options);
}

/// Writes `source` into `target`, which has the same shape and type and may be on another device.
/// Between a GPU and pinned memory it does not block; Ingot waits when the CPU next uses that memory.
INGOT_API void copy_to(array target, const array& source);

/// An unwritten CPU array in page-locked memory; in ordinary memory where there is no GPU.
INGOT_API array empty_pinned(const dims& shape, dtype type = float64);

struct memory_statistics {
  /// Held by live arrays, in whole blocks.
  std::int64_t bytes_in_use = 0;
  /// The most that was in use since the start or reset_peak_memory().
  std::int64_t peak_bytes_in_use = 0;
  /// Freed and kept for reuse.
  std::int64_t bytes_cached = 0;
  /// Blocks handed to arrays.
  std::int64_t allocations = 0;
  /// Those of them that the cache could not supply.
  std::int64_t system_allocations = 0;
};

INGOT_API memory_statistics memory_stats(device where = default_device());
INGOT_API void reset_peak_memory(device where = default_device());

/// Returns the device's cached memory to the system.
INGOT_API void trim_memory(device where = default_device());
/// Empties every cache in the process: memory on all devices, and loaded kernels.
INGOT_API void clear_caches();

}  // namespace ingot
