#pragma once

#include "algorithm/order/backend.hpp"

namespace ingot::detail::order {

class gpu_order final : public order_backend {
 public:
  std::string describe() const override { return "Ingot's kernels"; }
  void sort(queue& stream, const sort_call& call) override;
  bool selects_faster(std::int64_t length, std::int64_t kept) const override;
  void select(queue& stream, const select_call& call) override;
  void head(queue& stream, const head_call& call) override;
};

}  // namespace ingot::detail::order
