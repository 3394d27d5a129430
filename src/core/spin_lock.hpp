#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace ingot::detail {

/// A lock for sections of tens of nanoseconds. It costs one atomic operation where a mutex costs two.
class spin_lock {
 public:
  void lock() noexcept {
    if (held_.exchange(true, std::memory_order_acquire)) wait();
  }
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void wait() noexcept {
    for (int tries = 0;
         held_.load(std::memory_order_relaxed) || held_.exchange(true, std::memory_order_acquire);
         tries += tries < 2048 ? 1 : 0) {
      // By now the holder has lost its core. Sleeping lets it back even if its priority is lower.
      if (tries == 2048) {
        std::this_thread::sleep_for(std::chrono::microseconds(20));
      } else if (tries > 2000) {
        std::this_thread::yield();
      }
    }
  }

  std::atomic<bool> held_ = false;
};

}  // namespace ingot::detail
