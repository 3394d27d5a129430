#pragma once

#include "algorithm/order/backend.hpp"

namespace ingot::detail::order {

class cpu_order final : public order_backend {
 public:
  std::string describe() const override;
  void sort(queue& stream, const sort_call& call) override;
};

}  // namespace ingot::detail::order
