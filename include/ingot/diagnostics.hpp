#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ingot/export.hpp"

// Counters, tracing, profiler ranges, and which modules load.
namespace ingot {

/// Totals for the process. Subtract two readings to measure a piece of code.
struct work_counters {
  /// Kernels and library calls issued, on any device.
  std::int64_t launches = 0;
  /// The least that those launches must read and write.
  std::int64_t bytes_read = 0;
  std::int64_t bytes_written = 0;
  /// Copied between devices.
  std::int64_t bytes_transferred = 0;
  /// GPU kernels compiled, and those found in the disk cache instead.
  std::int64_t kernels_compiled = 0;
  std::int64_t kernels_from_disk = 0;
};

INGOT_API work_counters counters();

/// Prints a line on standard error for each launch. INGOT_TRACE=1 sets the start value.
INGOT_API void set_trace(bool enabled);

/// Names a scope on a profiler's timeline (NVTX). It does nothing where there is no GPU.
class INGOT_API profiler_range {
 public:
  explicit profiler_range(const char* name);
  profiler_range(const profiler_range&) = delete;
  profiler_range& operator=(const profiler_range&) = delete;
  ~profiler_range();
};

struct module_status {
  /// The area and its back end, such as "blas-cuda".
  std::string name;
  bool loaded = false;
  /// What it runs on if loaded; otherwise why not, and what to install.
  std::string detail;
};

/// Tries to load every module, and reports on each.
INGOT_API std::vector<module_status> modules();

/// Such as "0.1.0".
INGOT_API const char* version();

}  // namespace ingot
