#pragma once

#include <cudss.h>

#include <memory>

#include "core/cuda/check.hpp"
#include "core/queue.hpp"
#include "ingot/array.hpp"

namespace ingot::detail::direct {

class cudss_handle;

/// cuDSS's objects for one analysis. Its memory comes from Ingot's pool. It works on the default queue, which
/// never ends: cuDSS goes on using a stream after it has been given another.
class cudss_state {
 public:
  cudss_state(device where, dtype type);
  cudss_state(const cudss_state&) = delete;
  cudss_state& operator=(const cudss_state&) = delete;
  ~cudss_state();

  template <class T>
  void configure(cudssConfigParam_t name, const T& value) {
    check(cudssConfigSet(settings_.get(), name, &value, sizeof(value)));
  }
  void set(cudssDataParam_t name, const void* value, std::size_t bytes);
  /// It waits for the device.
  template <class T>
  T get(cudssDataParam_t name) {
    T value{};
    get(name, &value, sizeof(value));
    return value;
  }
  void get(cudssDataParam_t name, void* value, std::size_t bytes);

  /// Issues phases. It returns false if cuDSS gave up on these values.
  bool execute(int phases, cudssMatrix_t a, cudssMatrix_t x, cudssMatrix_t b);

  static void check(cudssStatus_t status);
  /// Destroys the handles that wait to be used again.
  static void clear_handles();

 private:
  /// Holds the library, and makes the GPU current.
  class turn;

  device where_;
  dtype type_;

  std::unique_ptr<cudss_handle> handle_;
  std::unique_ptr<cudssConfig, decltype(&cudssConfigDestroy)> settings_{nullptr, cudssConfigDestroy};
  cudssData_t data_ = nullptr;
};

}  // namespace ingot::detail::direct
