#pragma once

#include <cusolverDn.h>

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/cuda/check.hpp"
#include "core/cuda/data_type.hpp"
#include "core/queue.hpp"
#include "ingot/array.hpp"

// What the adapters to cuSOLVER share.
namespace ingot::detail::dense {

/// The current queue's handle, held for one call, with the GPU current. Its workspaces end with it.
class cusolver_call {
 public:
  cusolver_call(std::string_view operation, device where);

  queue& stream() const { return stream_; }
  cusolverDnHandle_t handle() const { return state_.handle; }
  cusolverDnParams_t parameters() const { return state_.parameters; }

  void check(cusolverStatus_t status) const;
  void* device_workspace(std::size_t bytes);
  /// Only for routines that have done with it when they return.
  void* host_workspace(std::size_t bytes);

 private:
  struct state {
    std::recursive_mutex mutex;
    cusolverDnHandle_t handle = nullptr;
    cusolverDnParams_t parameters = nullptr;
  };
  static state& state_of(const queue& stream);

  std::string_view operation_;
  queue& stream_;
  current_gpu gpu_;
  state& state_;
  std::lock_guard<std::recursive_mutex> lock_;
  std::vector<array> workspaces_;
};

}  // namespace ingot::detail::dense
