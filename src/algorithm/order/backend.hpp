#pragma once

#include "algorithm/order/kernel/arguments.hpp"
#include "core/module.hpp"
#include "core/queue.hpp"

namespace ingot::detail::order {

using namespace kernel::order;

/// The stream is the current one of its device, so scratch arrays are ordered on it.
class INGOT_API order_backend : public backend {
 public:
  virtual void sort(queue& stream, const sort_call& call) = 0;

  /// Whether the two calls below take rows of this length, and beat a sort at finding `kept` of each.
  virtual bool selects_faster(std::int64_t length, std::int64_t kept) const = 0;
  virtual void select(queue& stream, const select_call& call) = 0;
  virtual void head(queue& stream, const head_call& call) = 0;
};

/// Its kernels are compiled at run time, so it needs no module of its own.
order_backend& gpu_backend();

}  // namespace ingot::detail::order
