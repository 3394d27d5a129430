#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tensor/schedule.hpp"

namespace ingot::detail::tensor {

struct plan {
  network whole;
  std::vector<pairing> order;
  setting given;
  schedule work;
};

/// Checks everything about the operands and the options. The result has the strides of `target`, if that is
/// not null and has its shape, and is otherwise row-major.
plan make_plan(std::string_view operation, const einsum_expression& expression,
               std::span<const array> operands, const einsum_options& options, const array* target = nullptr);

/// The same from a bounded cache.
std::shared_ptr<const plan> cached_plan(std::string_view operation, const einsum_expression& expression,
                                        std::span<const array> operands, const einsum_options& options,
                                        const array* target = nullptr);

/// The operands have the plan's shapes, types and device, and any strides.
array contract(const plan& how, std::span<const array> operands);

/// The same for d = alpha contraction + beta c. It checks d and the update.
void contract_into(const plan& how, const array& d, std::span<const array> operands,
                   const einsum_update& update);

}  // namespace ingot::detail::tensor
