#include "parallel/failure_flag.hpp"

#include "core/gpu_runtime.hpp"
#include "core/queue.hpp"
#include "core/recorder.hpp"
#include "fusion/transfer.hpp"
#include "ingot/memory.hpp"

namespace ingot::detail {

failure_flag::failure_flag(device where, bool wait) : where_(where) {
  if (!wait || recorder::active() != nullptr) return;
  address_ = where.is_gpu() ? static_cast<std::int32_t*>(host_bytes(pinned_.emplace(empty_pinned({}, int32))))
                            : &on_host_;
  *address_ = 0;
}

bool failure_flag::stayed_clear() const {
  if (address_ == nullptr) return false;
  if (where_.is_gpu()) cuda_runtime().synchronize(current_queue(where_));
  return *address_ == 0;
}

}  // namespace ingot::detail
