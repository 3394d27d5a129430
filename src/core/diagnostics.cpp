#include "ingot/diagnostics.hpp"

#include <atomic>
#include <cstdio>
#include <mutex>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/gpu_runtime.hpp"
#include "core/spin_lock.hpp"
#include "core/trace.hpp"

namespace ingot {
namespace {

detail::spin_lock totals_lock;
work_counters totals;

std::atomic<bool>& trace_switch() {
  static std::atomic<bool> enabled = detail::environment_flag("INGOT_TRACE", false);
  return enabled;
}

}  // namespace

namespace detail {

bool tracing() { return trace_switch().load(std::memory_order_relaxed); }

void trace(device where, std::string_view text) {
  std::fputs(fmt::format("ingot {} {}\n", where, text).c_str(), stderr);
}

void count_launch(const traffic& bytes) {
  const std::lock_guard lock(totals_lock);
  ++totals.launches;
  totals.bytes_read += bytes.bytes_read;
  totals.bytes_written += bytes.bytes_written;
}

void trace_launch(device where, const traffic& bytes, std::string_view what) {
  trace(where, fmt::format("{}; reads {} bytes, writes {}", what, bytes.bytes_read, bytes.bytes_written));
}

void report_transfer(device from, device to, std::int64_t bytes) {
  if (tracing()) trace(from, fmt::format("copy to {}; {} bytes", to, bytes));
  const std::lock_guard lock(totals_lock);
  totals.bytes_transferred += bytes;
}

void report_kernel_built(device where, bool from_disk, double seconds) {
  if (tracing()) {
    trace(where,
          fmt::format("kernel {} in {:.1f} ms", from_disk ? "read from disk" : "compiled", 1e3 * seconds));
  }
  const std::lock_guard lock(totals_lock);
  ++(from_disk ? totals.kernels_from_disk : totals.kernels_compiled);
}

}  // namespace detail

work_counters counters() {
  const std::lock_guard lock(totals_lock);
  return totals;
}

void set_trace(bool enabled) { trace_switch() = enabled; }

profiler_range::profiler_range(const char* name) {
  if (gpu_count() > 0) detail::cuda_runtime().push_range(name);
}

profiler_range::~profiler_range() {
  if (gpu_count() > 0) detail::cuda_runtime().pop_range();
}

}  // namespace ingot
