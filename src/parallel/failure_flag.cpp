#include "parallel/failure_flag.hpp"

#include "core/gpu_runtime.hpp"
#include "core/queue.hpp"
#include "core/recorder.hpp"
#include "fusion/reduction.hpp"
#include "fusion/transfer.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/memory.hpp"

namespace ingot::detail {

failure_flag::failure_flag(device where, bool wait) : where_(where) {
  if (!wait || recorder::active() != nullptr) return;
  address_ = where.is_gpu() ? static_cast<std::int32_t*>(host_bytes(pinned_.emplace(empty_pinned({}, int32))))
                            : &on_host_;
  *address_ = 0;
}

void failure_flag::raise_if_any(const array& faults) const {
  if (faults.size() > 0) any_into(address_, faults);
}

bool failure_flag::stayed_clear() const {
  if (address_ == nullptr) return false;
  if (where_.is_gpu()) cuda_runtime().synchronize(current_queue(where_));
  return *address_ == 0;
}

bool holds_anywhere(const array& mask) {
  refuse_if_recording("item", "it waits for the device");
  const failure_flag found(mask.device(), true);
  found.raise_if_any(mask);
  return !found.stayed_clear();
}

bool holds_everywhere(const array& mask) { return !holds_anywhere(!mask); }

}  // namespace ingot::detail
