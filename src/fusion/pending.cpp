#include "fusion/pending.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "core/static_vector.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/fuse_scope.hpp"
#include "fusion/graph.hpp"
#include "fusion/promotion.hpp"
#include "ingot/eval.hpp"

namespace ingot::detail {
namespace {

std::atomic<bool>& fusion_switch() {
  static std::atomic<bool> enabled = environment_flag("INGOT_FUSION", true);
  return enabled;
}

node& new_pending(const signature& types, const dims& shape, std::int64_t size, queue& stream) {
  node& made = *graph_lock::new_node(shape, size, types.result, stream.where);
  made.state.store(node_state::pending, std::memory_order_relaxed);
  made.formula.op = types.op;
  made.formula.input = types.input;
  made.formula.mode = current_math_mode();
  made.formula.stream = &stream;
  made.formula.stream_generation = stream.generation.load(std::memory_order_relaxed);
  made.formula.cost = info(types.op).cost;
  made.formula.function = types.function;
  if (types.function != nullptr) retain(types.function);
  made.formula.operations = 1;
  return made;
}

void add_constant(node& pending, const constant& value) {
  edge& operand = pending.formula.operands[pending.formula.operand_count++];
  operand.source = nullptr;
  operand.value = value;
}

void account_for(node& pending, const node& operand) {
  constexpr int cost_limit = 1 << 20;
  expression& formula = pending.formula;
  const node& owner = *operand.owner;
  const bool ready = operand.is_ready();
  if (ready) {
    ++formula.inputs;
    formula.input_bytes += static_cast<std::int64_t>(owner.memory->bytes);
  } else {
    formula.operations += owner.formula.operations;
    formula.inputs += owner.formula.inputs;
    formula.input_bytes += owner.formula.input_bytes;
    formula.cost = std::min(formula.cost + owner.formula.cost, cost_limit);
  }
  if (operand.size == 1) return;
  const bool row_major =
      (!operand.is_view() && !owner.external) || is_row_major(operand.shape, operand.strides);
  formula.in_step =
      formula.in_step && operand.size == pending.size && row_major && (ready || owner.formula.in_step);
}

/// Evaluates parts of the root's expression until the rest is within the limits.
[[gnu::noinline]] void split(node& root) {
  for (;;) {
    std::vector<array> parts;
    {
      const graph_lock lock;
      if (root.is_ready()) return;
      size_counter size;
      size.add(root);
      root.formula.operations = size.operations;
      root.formula.inputs = size.inputs;
      root.formula.input_bytes = size.input_bytes;
      if (size.fits() && !size.strands_too_much()) return;
      find_split(root, parts);
    }
    if (parts.empty()) return;
    evaluate(parts);
  }
}

/// The whole path in one piece, with its loops over the operands unrolled.
template <std::size_t Count>
[[gnu::flatten]] array apply_to(opcode op, std::span<operand* const, Count> operands, purpose why) {
  return make_pending(info(op).name, choose_types(op, operands), operands, why);
}

}  // namespace

array make_pending(std::string_view operation, const signature& types, std::span<operand* const> operands,
                   purpose why) {
  const node* first = nullptr;
  const dims* shape = nullptr;
  dims common_shape;
  static_vector<constant, max_operands> constants;
  bool at_once = why == purpose::result && !fusion_enabled();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    constant& number = constants.grow();
    if (operands[i]->is_number()) {
      number = encode(operation, operands[i]->number(), types.type_of_operand(static_cast<int>(i)));
      continue;
    }
    const node& source = node_of(operands[i]->values());
    if (first == nullptr) {
      first = &source;
      shape = &source.shape;
    }
    require_same_device(operation, first->where, source.where);
    if (source.shape != *shape) {
      common_shape = broadcast(operation, *shape, source.shape);
      shape = &common_shape;
    }
    if (why == purpose::result && source.size > 0 && source.owner->external.load(std::memory_order_relaxed)) {
      at_once = !fuse_scope::defer_read(*source.owner) || at_once;
    }
  }
  if (first == nullptr) fail<type_error>(operation, "at least one operand must be an array");
  const std::int64_t size =
      shape == &first->shape ? first->size : checked_size(operation, *shape, types.result);
  if (size == 0) return make_owner(*shape, 0, types.result, first->where);

  queue& stream = current_queue(first->where);
  array result;
  bool may_be_oversized = false;
  {
    const graph_lock lock;
    node& made = new_pending(types, *shape, size, stream);
    result = access::adopt(&made);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i]->is_number()) {
        add_constant(made, constants[static_cast<int>(i)]);
        continue;
      }
      node* source = access::take(operands[i]->values());
      graph_lock::link(made, source);
      account_for(made, *source);
    }
    may_be_oversized =
        made.formula.operations > max_operations || made.formula.inputs > max_inputs ||
        (made.formula.inputs > max_stranded_inputs && made.formula.input_bytes > max_stranded_bytes);
  }
  if (may_be_oversized) split(node_of(result));
  if (at_once) evaluate(node_of(result));
  return result;
}

array make_generator(std::string_view operation, opcode op, const dims& shape, dtype type, device where,
                     std::span<const constant> constants) {
  const std::int64_t size = checked_size(operation, shape, type);
  if (size == 0) return make_owner(shape, 0, type, where);
  queue& stream = current_queue(where);
  array result;
  {
    const graph_lock lock;
    node& made = new_pending({op, type, type}, shape, size, stream);
    result = access::adopt(&made);
    for (const constant& value : constants) add_constant(made, value);
  }
  if (!fusion_enabled()) evaluate(node_of(result));
  return result;
}

array apply(opcode op, std::span<operand* const> operands, purpose why) {
  if (operands.size() == 1) return apply_to(op, operands.first<1>(), why);
  if (operands.size() == 2) return apply_to(op, operands.first<2>(), why);
  return make_pending(info(op).name, choose_types(op, operands), operands, why);
}

array convert(array x, dtype type, purpose why) {
  check_conversion("astype", x.dtype(), type);
  operand source(std::move(x));
  operand* const operands[] = {&source};
  return make_pending("astype", {opcode::convert, type, type}, operands, why);
}

}  // namespace ingot::detail

namespace ingot {

void set_fusion(bool enabled) { detail::fusion_switch() = enabled; }
bool fusion_enabled() { return detail::fusion_switch().load(std::memory_order_relaxed); }

}  // namespace ingot
