#include "linalg/cuda/cusolver.hpp"

#include <unordered_map>

#include "core/immortal.hpp"
#include "core/pool.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/transfer.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::dense {

cusolver_call::state& cusolver_call::state_of(const queue& stream) {
  struct table {
    std::mutex mutex;
    std::unordered_map<const queue*, state> states;
  };
  auto& all = immortal<table>();
  const std::lock_guard lock(all.mutex);
  return all.states[&stream];
}

cusolver_call::cusolver_call(std::string_view operation, device where)
    : operation_(operation),
      stream_(current_queue(where)),
      gpu_(where),
      state_(state_of(stream_)),
      lock_(state_.mutex) {
  if (state_.handle == nullptr) {
    retry_if_out_of_memory(where, [&] { check(cusolverDnCreate(&state_.handle)); });
    check(cusolverDnSetDeterministicMode(state_.handle, CUSOLVER_DETERMINISTIC_RESULTS));
  }
  if (state_.parameters == nullptr) check(cusolverDnCreateParams(&state_.parameters));
  check(cusolverDnSetStream(state_.handle, stream_.native));
}

void cusolver_call::check(cusolverStatus_t status) const {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) fail<memory_error>(operation_, "the GPU is out of memory");
  fail<device_error>(operation_, "cuSOLVER failed with status {}", static_cast<int>(status));
}

void* cusolver_call::device_workspace(std::size_t bytes) {
  return address_for_write(workspaces_.emplace_back(empty({bytes}, uint8, stream_.where)), stream_);
}

void* cusolver_call::host_workspace(std::size_t bytes) {
  return bytes == 0 ? nullptr : host_bytes(workspaces_.emplace_back(empty({bytes}, uint8, cpu)));
}

}  // namespace ingot::detail::dense
