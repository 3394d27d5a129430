#include "blas/coefficient.hpp"
#include "blas/product.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "fusion/assign.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/pending.hpp"
#include "fusion/promotion.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/reduction.hpp"
#include "tensor/plan.hpp"

namespace ingot::detail::tensor {
namespace {

array seen_as(const array& x, const view_form& form) {
  if (x.shape() == form.shape && x.strides() == form.strides) return x;
  return make_view(x, form.shape, form.strides, 0);
}

/// Runs a schedule. Each intermediate result is dropped as soon as it has been read.
class executor {
 public:
  executor(const plan& how, std::span<const array> operands, const array_form& result)
      : given_(how.given), operands_(operands), work_(&how.work) {
    const auto is_as_planned = [](const array& x, const array_form& form) {
      return x.strides() == form.strides;
    };
    if (result != given_.result || !std::ranges::equal(operands, given_.operands, is_as_planned)) {
      setting actual = given_;
      actual.result = result;
      for (std::size_t i = 0; i < operands.size(); ++i) actual.operands[i].strides = operands[i].strides();
      work_ = &rescheduled_.emplace(make_schedule(how.whole, how.order, actual));
    }
    results_.reserve(work_->steps.size() - 1);
    for (const scheduled_step& step : std::span(work_->steps).first(work_->steps.size() - 1))
      results_.push_back(make(step, step.shape, given_.sums));
  }

  array finish(const dims& shape, dtype type) { return make(work_->steps.back(), shape, type); }

  void finish_into(const array& d, const epilogue& update) {
    const scheduled_step& step = work_->steps.back();
    if (step.summary.route != einsum_route::fused) return multiply(step, d, update);
    detail::finish_into(seen_as(d, step.uses[side_c].view), fused(step), update);
  }

 private:
  /// The step's result as a new array, whose shape may have more axes of length 1.
  array make(const scheduled_step& step, const dims& shape, dtype type) {
    if (step.summary.route != einsum_route::fused) {
      array c = allocate_array("einsum", shape, type, pool_of(given_.where));
      multiply(step, c, {});
      return c;
    }
    array c = fused(step);
    const bool is_operand = !step.summary.right && step.summary.flops == 0;
    if (c.dtype() != type || is_operand) c = convert(std::move(c), type, purpose::intermediate);
    if (!step.deferred) evaluate(node_of(c));
    return c.shape() == shape ? c : make_view(c, shape, row_major_strides(shape), 0);
  }

  array take(int number) {
    const auto count = static_cast<int>(operands_.size());
    if (number < count) return operands_[number];
    return std::move(results_[number - count]);
  }

  array read(const scheduled_step& step, side tensor) {
    array x = take(tensor == side_a ? step.summary.left : step.summary.right.value());
    const tensor_use& use = step.uses[tensor];
    if (use.staged) x = packed(seen_as(x, *use.staged), step.input);
    return seen_as(x, use.view);
  }

  array fused(const scheduled_step& step) {
    const auto factor = [&](side tensor) {
      array x = read(step, tensor);
      return x.dtype() == given_.sums ? x : convert(std::move(x), given_.sums, purpose::intermediate);
    };
    array terms = factor(side_a);
    if (step.summary.right) {
      operand a(std::move(terms));
      operand b(factor(side_b));
      operand* const both[] = {&a, &b};
      terms = apply(opcode::multiply, both, purpose::intermediate);
    }
    dims summed;
    for (int axis = step.shape.size(); axis < terms.ndim(); ++axis) summed.push_back(axis);
    if (summed.empty()) return terms;
    return given_.sums == boolean ? any(terms, {.axis = summed})
                                  : sum(terms, {.axis = summed, .dtype = given_.sums});
  }

  void multiply(const scheduled_step& step, const array& target, const epilogue& update) {
    const array a = read(step, side_a);
    const array b = read(step, side_b);
    const tensor_use& use = step.uses[side_c];
    if (!use.staged) return multiply(step, a, b, seen_as(target, use.view), update);
    const array sums = allocate_array("einsum", use.staged->shape, given_.sums, pool_of(given_.where));
    multiply(step, a, b, seen_as(sums, use.view), {});
    detail::finish_into(seen_as(target, *use.staged), sums, update);
  }

  void multiply(const scheduled_step& step, const array& a, const array& b, const array& c,
                const epilogue& update) const {
    if (!step.direct) return multiply_into({"einsum", a, b, c, update, given_.options.method});
    if (!may_share_memory(c, a) && !may_share_memory(c, b))
      return run_thin(*step.direct, a, b, c, update.alpha, update.beta);
    // The kernel's strides are fixed, so the sums go to new memory that is laid out as c is.
    const offset_range range = reach(c.shape(), c.strides()).value();
    const array memory = empty({range.highest - range.lowest + 1}, c.dtype(), c.device());
    const array sums = make_view(memory, c.shape(), c.strides(), -range.lowest);
    run_thin(*step.direct, a, b, sums, 1, 0);
    detail::finish_into(c, sums, update);
  }

  const setting& given_;
  std::span<const array> operands_;
  const schedule* work_;
  std::optional<schedule> rescheduled_;
  std::vector<array> results_;
};

array contract_as(dtype type, const plan& how, std::span<const array> operands) {
  const dims& shape = how.whole.result_shape;
  if (how.order.empty()) return zeros(shape, type, how.given.where);
  return executor(how, operands, {type, row_major_strides(shape)}).finish(shape, type);
}

void check_update(const plan& how, const array& d, const einsum_update& update) {
  require_same_device("einsum", how.given.where, d.device());
  if (d.shape() != how.whole.result_shape)
    fail<shape_error>("einsum", "the result has shape {}, but d has {}", how.whole.result_shape, d.shape());
  if (d.dtype() != how.given.result.type)
    fail<type_error>("einsum", "the result is {}, but d is {}", how.given.result.type, d.dtype());
  check_writable("einsum", d);
  check_epilogue("einsum", {update.alpha, update.beta}, d.shape(), d.dtype(), d.device());
  if (!update.c) return;
  require_same_device("einsum", d.device(), update.c->device());
  check_writable_as("einsum", update.c->dtype(), d.dtype());
  if (!broadcasts_to(update.c->shape(), d.shape()))
    fail<shape_error>("einsum", "c of shape {} does not broadcast to d's {}", update.c->shape(), d.shape());
}

bool is_same_view(const node& x, const node& y) {
  return x.owner == y.owner && x.type == y.type && x.offset == y.offset && x.shape == y.shape &&
         x.strides == y.strides;
}

}  // namespace

array contract(const plan& how, std::span<const array> operands) {
  return contract_as(how.given.result.type, how, operands);
}

void contract_into(const plan& how, const array& d, std::span<const array> operands,
                   const einsum_update& update) {
  check_update(how, d, update);
  if (d.size() == 0) return;
  const bool in_place =
      !update.c || is_exactly(update.beta, 0) || is_same_view(node_of(*update.c), node_of(d));
  const bool has_terms = !how.order.empty() && !is_exactly(update.alpha, 0);
  if (in_place && has_terms)
    return executor(how, operands, {d.dtype(), d.strides()}).finish_into(d, {update.alpha, update.beta});

  const dtype type = working_type(how.given.sums, accumulator_type(d.dtype()));
  const array sums = has_terms ? contract_as(type, how, operands) : array();
  fuse([&] {
    array rest = scaled(update.beta, as_type(update.c.value_or(d), type));
    array(d).assign(has_terms ? scaled(update.alpha, sums) + std::move(rest) : std::move(rest));
  });
}

}  // namespace ingot::detail::tensor
