#include "ingot/diagnostics.hpp"

#include <atomic>
#include <cstdio>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/gpu_runtime.hpp"
#include "core/trace.hpp"

namespace ingot {
namespace {

work_counters totals;

void count(std::int64_t& counter, std::int64_t amount) {
  std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
}

std::int64_t current(std::int64_t& counter) {
  return std::atomic_ref(counter).load(std::memory_order_relaxed);
}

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
  count(totals.launches, 1);
  count(totals.bytes_read, bytes.bytes_read);
  count(totals.bytes_written, bytes.bytes_written);
}

void trace_launch(device where, const traffic& bytes, std::string_view what) {
  trace(where, fmt::format("{}; reads {} bytes, writes {}", what, bytes.bytes_read, bytes.bytes_written));
}

void report_transfer(device from, device to, std::int64_t bytes) {
  count(totals.bytes_transferred, bytes);
  if (tracing()) trace(from, fmt::format("copy to {}; {} bytes", to, bytes));
}

void report_kernel_built(device where, bool from_disk, double seconds) {
  count(from_disk ? totals.kernels_from_disk : totals.kernels_compiled, 1);
  if (!tracing()) return;
  trace(where,
        fmt::format("kernel {} in {:.1f} ms", from_disk ? "read from disk" : "compiled", 1e3 * seconds));
}

}  // namespace detail

work_counters counters() {
  return {current(totals.launches),         current(totals.bytes_read),
          current(totals.bytes_written),    current(totals.bytes_transferred),
          current(totals.kernels_compiled), current(totals.kernels_from_disk)};
}

void set_trace(bool enabled) { trace_switch() = enabled; }

profiler_range::profiler_range(const char* name) {
  if (gpu_count() > 0) detail::cuda_runtime().push_range(name);
}

profiler_range::~profiler_range() {
  if (gpu_count() > 0) detail::cuda_runtime().pop_range();
}

}  // namespace ingot
