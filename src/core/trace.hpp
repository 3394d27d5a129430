#pragma once

#include <cstdint>
#include <string_view>

#include "ingot/device.hpp"

namespace ingot::detail {

struct traffic {
  std::int64_t bytes_read = 0;
  std::int64_t bytes_written = 0;
};

INGOT_API bool tracing();
/// Prints one line of the trace.
INGOT_API void trace(device where, std::string_view text);

INGOT_API void count_launch(const traffic& bytes);
INGOT_API void trace_launch(device where, const traffic& bytes, std::string_view what);

/// Counts and traces a launch. `describe` is called only while tracing.
template <class Describe>
void report_launch(device where, const traffic& bytes, Describe describe) {
  count_launch(bytes);
  if (tracing()) trace_launch(where, bytes, describe());
}

void report_transfer(device from, device to, std::int64_t bytes);
INGOT_API void report_kernel_built(device where, bool from_disk, double seconds);

}  // namespace ingot::detail
