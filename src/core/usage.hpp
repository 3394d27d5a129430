#pragma once

#include <atomic>
#include <vector>

#include "core/queue.hpp"

namespace ingot::detail {

/// The GPU queues that may still be using a piece of memory. Work on one queue pays nothing for it.
/// Reads may run at once on several threads; a write runs alone.
class INGOT_API usage {
 public:
  /// Orders `work` after the last write.
  void read(queue& work) {
    const queue* writer = writer_.load(std::memory_order_acquire);
    if (writer != &work && (writer != nullptr || work.where.is_gpu())) add_reader(work);
  }

  /// Orders `work` after every earlier use.
  void write(queue& work) {
    if (!only(work)) wait_for_all(work);
    writer_.store(work.where.is_gpu() ? &work : nullptr, std::memory_order_release);
  }

  /// Whether no other queue has a claim.
  bool only(const queue& work) const {
    const queue* writer = writer_.load(std::memory_order_acquire);
    return readers_.empty() && (writer == nullptr || writer == &work);
  }

  bool includes(const queue& work) const;

 private:
  void add_reader(queue& work);
  void wait_for_all(queue& work);

  std::atomic<queue*> writer_ = nullptr;
  std::vector<queue*> readers_;
};

}  // namespace ingot::detail
