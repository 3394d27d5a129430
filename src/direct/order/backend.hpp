#pragma once

#include <span>

#include "core/module.hpp"
#include "direct/order/order.hpp"

namespace ingot::detail::direct {

class INGOT_API order_backend : public backend {
 public:
  /// Completes an order for a square pattern that is not empty. It comes with the method asked for, and with
  /// the unknowns in the caller's order or else the natural one.
  virtual void complete(std::span<const std::int32_t> offsets, std::span<const std::int32_t> columns,
                        const dims& box, int tree_levels, elimination_order& order) = 0;
};

}  // namespace ingot::detail::direct
