#pragma once

#include <cstdint>

#include "ingot/diagnostics.hpp"
#include "ingot/memory.hpp"

namespace ingot_test {

/// Counts the work issued, and the default device's memory taken, since it was made.
class work_meter {
 public:
  work_meter() { ingot::reset_peak_memory(); }

  std::int64_t launches() const { return ingot::counters().launches - work_.launches; }
  std::int64_t bytes_read() const { return ingot::counters().bytes_read - work_.bytes_read; }
  std::int64_t bytes_written() const { return ingot::counters().bytes_written - work_.bytes_written; }
  std::int64_t bytes_transferred() const {
    return ingot::counters().bytes_transferred - work_.bytes_transferred;
  }
  /// GPU kernels that the process had not used before, compiled or read from disk.
  std::int64_t new_kernels() const { return kernels(ingot::counters()) - kernels(work_); }

  std::int64_t allocations() const { return ingot::memory_stats().allocations - memory_.allocations; }
  std::int64_t bytes_held() const { return ingot::memory_stats().bytes_in_use - memory_.bytes_in_use; }
  std::int64_t peak_bytes() const { return ingot::memory_stats().peak_bytes_in_use - memory_.bytes_in_use; }

 private:
  static std::int64_t kernels(const ingot::work_counters& work) {
    return work.kernels_compiled + work.kernels_from_disk;
  }

  ingot::work_counters work_ = ingot::counters();
  ingot::memory_statistics memory_ = ingot::memory_stats();
};

}  // namespace ingot_test
