#include "fusion/assign.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/footprint.hpp"
#include "core/shape.hpp"
#include "fusion/fuse_scope.hpp"
#include "fusion/launch.hpp"
#include "fusion/pending.hpp"
#include "fusion/promotion.hpp"
#include "ingot/views.hpp"

namespace ingot::detail {
namespace {

footprint footprint_of(const job& work, const accessor& memory) {
  return {memory.address, itemsize(memory.type), {work.lengths.begin(), work.lengths.end()}, memory.strides};
}

/// Whether the job reads an element of its output at any other index than the one that writes it.
bool reads_output_elsewhere(const job& work) {
  const accessor& output = work.accessors[0];
  const footprint written = footprint_of(work, output);
  return std::any_of(work.accessors.begin() + 1, work.accessors.end(), [&](const accessor& input) {
    const bool in_step = input.address == output.address && itemsize(input.type) == itemsize(output.type) &&
                         std::equal(input.strides, input.strides + work.rank(), output.strides);
    return !input.is_index() && !in_step && written.may_overlap(footprint_of(work, input));
  });
}

/// Gives memory to a pending owner that is about to be overwritten whole, without computing it first.
void skip_evaluation(node& target) {
  node& owner = *target.owner;
  if (owner.is_ready() || target.size != owner.size || recorder::active() != nullptr) return;
  block* memory =
      pool_of(owner.where).allocate("assign", owner.size * itemsize(owner.type), current_queue(owner.where));
  {
    graph_lock lock;
    if (owner.state == node_state::pending && owner.readers == nullptr) {
      lock.unlink_operands(owner);
      owner.memory = std::exchange(memory, nullptr);
      owner.state.store(node_state::ready, std::memory_order_release);
    }
  }
  if (memory != nullptr) free_block(memory);
}

/// Drops the leading axes of length 1 that the target lacks, and checks the rest.
array fit_to(std::string_view operation, const node& target, array source) {
  require_same_device(operation, target.where, source.device());
  check_writable_as(operation, source.dtype(), target.type);
  dims shape = source.shape();
  while (shape.size() > target.shape.size() && shape[0] == 1) shape.erase(0);
  if (!broadcasts_to(shape, target.shape)) {
    fail<shape_error>(operation, "shape {} does not broadcast to the target's {}", source.shape(),
                      target.shape);
  }
  return shape.size() == source.ndim() ? std::move(source) : reshape(std::move(source), shape);
}

/// Writes `source`, or `fill` if that is null. Returns false, with nothing written, if it needs a temporary.
bool try_write(const array& destination, node* source, const constant& fill) {
  node& target = node_of(destination);
  launch kernel;
  kernel.prepare(target.shape, [&](lowering& lowered) {
    lowered.add_output(target.type, target.shape, target.strides);
    if (source == nullptr) return lowered.constant_value(fill, target.type);
    return lowered.converted(lowered.value_of(*source), target.type);
  });
  kernel.work().accessors[0].address = target.address();
  if (reads_output_elsewhere(kernel.work())) return false;
  queue& stream = current_queue(target.where);
  use_for_write(*target.owner, stream);
  kernel.run(stream);
  return true;
}

void write(std::string_view operation, const array& destination, operand values) {
  node& target = node_of(destination);
  check_writable(operation, destination);
  constant fill{};
  array source;
  if (values.is_number()) {
    check_writable_as(operation, written_type(values, target.type), target.type);
    fill = encode(operation, values.number(), target.type);
  } else {
    source = fit_to(operation, target, std::move(values.values()));
  }
  if (target.size == 0) return;

  node* unnamed = access::get(source);
  if (unnamed == nullptr || (unnamed->is_ready() && unnamed->owner != target.owner)) skip_evaluation(target);
  evaluate(target);
  settle_readers(*target.owner, unnamed);
  fuse_scope::settle_aliases(*target.owner, unnamed);
  if (try_write(destination, unnamed, fill)) return;

  const array temporary = convert(std::move(source), target.type, purpose::intermediate);
  evaluate(node_of(temporary));
  try_write(destination, &node_of(temporary), fill);
}

array& update(array& target, opcode op, operand& other) {
  operand self(target);
  operand* const operands[] = {&self, &other};
  check_writable(info(op).name, target);
  array result = apply(op, operands, purpose::intermediate);
  if (result.shape() != target.shape()) {
    fail<shape_error>(info(op).name, "a result of shape {} cannot be written into shape {}", result.shape(),
                      target.shape());
  }
  write(info(op).name, target, std::move(result));
  return target;
}

}  // namespace

void check_writable(std::string_view operation, const array& target) {
  const node& view = node_of(target);
  if (view.read_only)
    fail<value_error>(operation,
                      "the target is read-only, as wraps of const memory and the results of real() and "
                      "imag() are; copy() it");
  if (overlaps_itself(view.shape, view.strides)) {
    fail<value_error>(operation, "the target, of shape {} and strides {}, is broadcast or overlaps itself",
                      view.shape, view.strides);
  }
}

}  // namespace ingot::detail

namespace ingot {

using detail::opcode;

array& array::assign(operand values) {
  detail::write("assign", *this, std::move(values));
  return *this;
}

array& array::operator+=(operand other) { return detail::update(*this, opcode::add, other); }
array& array::operator-=(operand other) { return detail::update(*this, opcode::subtract, other); }
array& array::operator*=(operand other) { return detail::update(*this, opcode::multiply, other); }
array& array::operator/=(operand other) { return detail::update(*this, opcode::divide, other); }
array& array::operator%=(operand other) { return detail::update(*this, opcode::remainder, other); }
array& array::operator&=(operand other) { return detail::update(*this, opcode::bitwise_and, other); }
array& array::operator|=(operand other) { return detail::update(*this, opcode::bitwise_or, other); }
array& array::operator^=(operand other) { return detail::update(*this, opcode::bitwise_xor, other); }
array& array::operator<<=(operand other) { return detail::update(*this, opcode::bitwise_left_shift, other); }
array& array::operator>>=(operand other) { return detail::update(*this, opcode::bitwise_right_shift, other); }

}  // namespace ingot
