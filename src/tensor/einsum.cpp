#include <cmath>

#include "core/fail.hpp"
#include "ingot/tensor.hpp"
#include "tensor/plan.hpp"

namespace ingot {

using namespace detail;
using namespace detail::tensor;

namespace {

void check_like_planned(const plan& how, const std::vector<array>& operands) {
  const std::vector<dims>& planned = how.whole.operands;
  if (operands.size() != planned.size())
    fail<value_error>("einsum", "the plan is for {} operands, not {}", planned.size(), operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const array& x = operands[i];
    require_same_device("einsum", how.given.where, x.device());
    dims shape = planned[i];
    for (std::int64_t& axis : shape) axis = axis == no_label ? 1 : how.whole.lengths[axis];
    if (x.shape() != shape)
      fail<shape_error>("einsum", "operand {} has shape {}, but the plan is for {}", i, x.shape(), shape);
    const dtype type = how.given.operands[i].type;
    if (x.dtype() != type)
      fail<type_error>("einsum", "operand {} is {}, but the plan is for {}", i, x.dtype(), type);
  }
}

}  // namespace

array einsum(const einsum_expression& expression, const std::vector<array>& operands,
             const einsum_options& options) {
  return contract(*cached_plan("einsum", expression, operands, options), operands);
}

void einsum_into(const array& d, const einsum_expression& expression, const std::vector<array>& operands,
                 const einsum_update& update, const einsum_options& options) {
  einsum_options typed = options;
  typed.dtype = options.dtype.value_or(d.dtype());
  contract_into(*cached_plan("einsum", expression, operands, typed, &d), d, operands, update);
}

einsum_plan::einsum_plan(const einsum_expression& expression, const std::vector<array>& like,
                         const einsum_options& options)
    : plan_(new plan(make_plan("einsum", expression, like, options))) {}

einsum_plan::einsum_plan(const einsum_plan& other) : plan_(new plan(*other.plan_)) {}

einsum_plan& einsum_plan::operator=(const einsum_plan& other) {
  if (this != &other) delete std::exchange(plan_, new plan(*other.plan_));
  return *this;
}

einsum_plan::~einsum_plan() { delete plan_; }

array einsum_plan::operator()(const std::vector<array>& operands) const {
  check_like_planned(*plan_, operands);
  return contract(*plan_, operands);
}

void einsum_plan::into(const array& d, const std::vector<array>& operands,
                       const einsum_update& update) const {
  check_like_planned(*plan_, operands);
  contract_into(*plan_, d, operands, update);
}

const dims& einsum_plan::shape() const { return plan_->whole.result_shape; }

dtype einsum_plan::dtype() const { return plan_->given.result.type; }

std::vector<einsum_step> einsum_plan::order() const {
  std::vector<einsum_step> steps;
  steps.reserve(plan_->work.steps.size());
  for (const scheduled_step& step : plan_->work.steps) steps.push_back(step.summary);
  return steps;
}

double einsum_plan::flops() const {
  double total = 0;
  for (const scheduled_step& step : plan_->work.steps) total += step.summary.flops;
  return total;
}

std::int64_t einsum_plan::workspace_bytes() const {
  return std::llround(std::min(plan_->work.workspace_bytes, 0x1p62));
}

}  // namespace ingot
