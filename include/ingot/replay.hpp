#pragma once

#include <utility>

#include "ingot/device.hpp"
#include "ingot/export.hpp"

// Recording work once, to issue it again at less cost.
namespace ingot {

namespace detail {

struct recorded_work;

/// A callable on the heap, with how to call it and how to free it.
struct owned_function {
  void* function;
  void (*call)(void* function);
  void (*destroy)(void* function);
};

}  // namespace detail

/// Calls recorded by record(). Use one from one thread at a time.
class INGOT_API recording {
 public:
  recording(const detail::owned_function& body, device where);
  recording(recording&& other) noexcept : work_(std::exchange(other.work_, nullptr)) {}
  recording& operator=(recording&& other) noexcept {
    std::swap(work_, other.work_);
    return *this;
  }
  ~recording();

  /// Does the work again on the current stream, on what the same arrays hold now, with new random draws.
  /// On a GPU that is one launch of a CUDA graph; on the CPU the body runs again.
  void replay();

 private:
  detail::recorded_work* work_ = nullptr;
};

/// Runs `body` once and records its work. Give a replay new data by writing into the arrays that the body
/// reads; whatever else it reads, such as C++ numbers, must not change. A call that waits for the device or
/// copies between devices cannot be recorded, and throws value_error.
template <class Function>
recording record(Function body, device where = default_device()) {
  return {{new Function(std::move(body)), [](void* function) { (*static_cast<Function*>(function))(); },
           [](void* function) { delete static_cast<Function*>(function); }},
          where};
}

}  // namespace ingot
