#include "support/concurrency.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <thread>
#include <vector>

#include "ingot/random.hpp"
#include "ingot/reduction.hpp"

namespace ingot_test {

void run_together(int count, const std::function<void(int)>& body) {
  const ingot::device where = ingot::default_device();
  std::latch ready(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      const ingot::device_scope scope(where);
      ready.arrive_and_wait();
      try {
        body(i);
      } catch (const std::exception& failure) {
        ADD_FAILURE() << "thread " << i << ": " << failure.what();
      }
    });
  }
}

void keep_stream_busy() {
  if (!ingot::default_device().is_gpu()) return;
  ingot::sum(ingot::random::generator(1).normal({1 << 28}));
}

}  // namespace ingot_test
