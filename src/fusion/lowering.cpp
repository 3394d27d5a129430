#include "fusion/lowering.hpp"

#include <algorithm>

#include "core/shape.hpp"
#include "fusion/graph.hpp"
#include "fusion/pending.hpp"

namespace ingot::detail {
namespace {

// Computing a pending array twice is usually cheaper than storing it. More often, and it is stored.
constexpr int max_recomputations = 2;
constexpr int max_generator_operations = 12;

bool only_generates(const node& owner) {
  if (owner.is_ready() || owner.formula.op == opcode::draw || info(owner.formula.op).cost > 3) return false;
  const edge* operands = owner.formula.operands;
  return std::all_of(operands, operands + owner.formula.operand_count, [](const edge& operand) {
    return operand.source == nullptr || only_generates(*operand.source->owner);
  });
}

/// A fill or a position, which no math mode changes.
bool is_exact_leaf(const node& owner) {
  const expression& formula = owner.formula;
  return formula.op == opcode::index ||
         (formula.op == opcode::convert && formula.operands[0].source == nullptr);
}

}  // namespace

[[gnu::noinline]] bool is_cheap_generator(const node& owner) {
  return owner.formula.operations <= max_generator_operations && only_generates(owner);
}

lowering::lowering(job& work, const dims& shape, math_mode mode, int root_uses)
    : work_(work), shape_(shape), known_uses_(root_uses) {
  work.lengths.clear();
  work.program.clear();
  work.results.clear();
  work.accessors.clear();
  work.constants.clear();
  work.functions.clear();
  work.call_arguments.clear();
  work.mode = mode;
  work.cost = 0;
  for (const std::int64_t length : shape) {
    work.lengths.push_back(length);
    size_ *= length;
  }
}

void lowering::add_output(dtype type, const dims& output_shape, const dims& strides) {
  accessor& output = work_.accessors.grow();
  output.origin = 0;
  output.type = type;
  set_strides(output, output_shape, strides);
}

int lowering::value_of(node& source) {
  if (source.visit != visit_) {
    source.formula.visit_result = compute(source, nullptr, nullptr);
    source.visit = visit_;
  }
  return source.formula.visit_result;
}

void lowering::count_uses() const {
  const std::uint64_t counted = graph_lock::new_visit();
  for (node* each : inlined_) {
    if (std::exchange(each->visit, counted) != counted) ++each->formula.uses;
  }
}

/// Whether a pending source is to be evaluated by a kernel of its own, and then read.
bool lowering::must_stand_alone(const node& source) const {
  const node& owner = *source.owner;
  // A replay must see what is later written there.
  if (recording_ != nullptr && owner.made_by != recording_) return true;
  if (owner.formula.mode != work_.mode && !is_exact_leaf(owner)) return true;
  // Other views of the same array, as in a stencil, would each compute it again. A small part costs less so.
  const bool shared_view = source.is_view() && source.size >= owner.size / 8 &&
                           owner.references.load(std::memory_order_relaxed) > 1;
  const bool overused = is_overused(owner) && !would_change_rounding(owner);
  return (shared_view || overused || is_dear_to_repeat(owner)) && !is_cheap_generator(owner);
}

bool lowering::is_overused(const node& owner) const {
  return owner.formula.uses - known_uses_ >= max_recomputations;
}

/// Storing an array that the program holds may reorder a reduction, and the same call must give the same
/// bits.
bool lowering::would_change_rounding(const node& owner) const {
  return work_.reduction && !owner.formula.in_step && outside_references(owner) > 0;
}

/// Whether broadcasting would repeat so much work that a kernel and a small temporary cost less.
bool lowering::is_dear_to_repeat(const node& owner) const {
  if (owner.size > size_ / 8) return false;
  // A GPU hides more arithmetic behind its loads, and pays more for a launch.
  return owner.where.is_gpu() ? owner.formula.cost >= 32 && size_ >= 1 << 20
                              : owner.formula.cost >= 8 && size_ >= 1 << 14;
}

/// `positions` gives the offsets into the source's owner; null means that the source is just broadcast.
int lowering::compute(node& source, const layout* positions, const frame* inside) {
  node& owner = *source.owner;
  if (owner.is_ready()) {
    const int input = add_accessor(source, positions);
    work_.accessors[input].address =
        owner.memory->data + work_.accessors[input].origin * itemsize(owner.type);
    work_.accessors[input].origin = 0;
    sources_.push_back(&owner);
    return emit(opcode::load, source.type, input);
  }

  if (must_stand_alone(source)) return block_on(owner);
  // What lies beneath has been computed at least as often, through no fault of its own.
  const int outer_uses = std::exchange(known_uses_, is_overused(owner) ? owner.formula.uses : known_uses_);
  const int value =
      source.is_view() ? view_value(source, positions) : formula_value(owner, positions, inside);
  known_uses_ = outer_uses;
  return value;
}

int lowering::view_value(node& source, const layout* positions) {
  node& owner = *source.owner;
  const frame view{&owner, ++frames_};
  if (positions != nullptr) return formula_value(owner, positions, &view);
  const layout own{source.offset, broadcast_strides(source.shape, source.strides, shape_.size())};
  return formula_value(owner, &own, &view);
}

int lowering::formula_value(node& source, const layout* positions, const frame* inside) {
  const expression& formula = source.formula;
  inlined_.push_back(&source);
  if (formula.op == opcode::index || formula.op == opcode::draw) return generated_value(source, positions);

  int arguments[max_operands] = {};
  for (int i = 0; i < formula.operand_count; ++i) {
    const dtype wanted =
        signature{formula.op, formula.input, source.type, formula.function}.type_of_operand(i);
    node* operand = formula.operands[i].source;
    if (operand == nullptr) {
      arguments[i] = constant_value(formula.operands[i].value, wanted);
    } else if (inside == nullptr) {
      arguments[i] = converted(value_of(*operand), wanted);
    } else {
      arguments[i] = converted(value_in_view(source, *operand, *positions, *inside), wanted);
    }
    if (arguments[i] == blocked) return blocked;
  }
  if (formula.op == opcode::convert) return arguments[0];
  if (formula.op == opcode::custom)
    return call(*formula.function, source.type, arguments, formula.operand_count);
  return apply(formula.op, source.type, arguments, formula.operand_count);
}

int lowering::value_in_view(const node& reader, node& operand, const layout& positions, const frame& inside) {
  const layout own{operand.offset, broadcast_strides(operand.shape, operand.strides, reader.shape.size())};
  const auto composed = compose(shape_, positions, reader.shape, own);
  if (!composed) return block_on(*inside.viewed);
  for (const remembered& known : in_frames_) {
    if (known.source == &operand && known.frame_number == inside.number) return known.value;
  }
  const int value = compute(operand, &*composed, &inside);
  in_frames_.push_back({&operand, inside.number, value});
  return value;
}

int lowering::call(node& function, dtype result, const int* arguments, int count) {
  sources_.push_back(&function);
  const int first = work_.call_arguments.size();
  for (int i = 0; i < count; ++i) work_.call_arguments.push_back(static_cast<std::uint16_t>(arguments[i]));
  return emit(opcode::custom, result, work_.functions.push_back(&definition_in(function)), first, count);
}

int lowering::generated_value(const node& source, const layout* positions) {
  const int position = add_accessor(source, positions);
  if (source.formula.op == opcode::index) return emit(opcode::index, int64, position);
  const int first_word = work_.constants.push_back(source.formula.operands[0].value.words[0]);
  work_.constants.push_back(source.formula.operands[0].value.words[1]);
  work_.constants.push_back(source.formula.operands[1].value.words[0]);
  work_.constants.push_back(source.formula.operands[1].value.words[1]);
  return emit(opcode::draw, source.type, position, first_word);
}

int lowering::constant_value(const constant& value, dtype type) {
  const int first_word = work_.constants.push_back(value.words[0]);
  if (type == complex128) work_.constants.push_back(value.words[1]);
  return emit(opcode::constant, type, first_word);
}

int lowering::converted(int value, dtype type) {
  if (value == blocked || work_.program[value].type == type) return value;
  return emit(opcode::convert, type, value);
}

int lowering::unary(opcode op, int value, dtype result) {
  int arguments[max_operands] = {value};
  return value == blocked ? blocked : apply(op, result, arguments, 1);
}

int lowering::apply(opcode op, dtype result, int* arguments, int count) {
  const dtype input = work_.program[arguments[count - 1]].type;
  if (arithmetic_type(input) == input || op == opcode::where)
    return emit(op, result, arguments[0], arguments[1], arguments[2]);
  for (int i = 0; i < count; ++i) arguments[i] = converted(arguments[i], float32);
  return converted(emit(op, arithmetic_type(result), arguments[0], arguments[1], arguments[2]), result);
}

int lowering::emit(opcode op, dtype type, int a, int b, int c) {
  work_.cost += info(op).cost * (is_complex(type) ? 4 : 1);
  return work_.program.push_back(instruction{
      op,
      type,
      {static_cast<std::uint16_t>(a), static_cast<std::uint16_t>(b), static_cast<std::uint16_t>(c)}});
}

int lowering::add_index(const layout& positions) {
  return add_accessor(int64, positions.offset, shape_, positions.strides);
}

int lowering::add_accessor(const node& source, const layout* positions) {
  if (positions != nullptr) return add_accessor(source.type, positions->offset, shape_, positions->strides);
  return add_accessor(source.type, source.offset, source.shape, source.strides);
}

int lowering::add_accessor(dtype type, std::int64_t origin, const dims& shape, const dims& strides) {
  accessor& added = work_.accessors.grow();
  added.address = nullptr;
  added.origin = origin;
  added.type = type;
  set_strides(added, shape, strides);
  return work_.accessors.size() - 1;
}

void lowering::set_strides(accessor& target, const dims& shape, const dims& strides) const {
  const int lead = shape_.size() - shape.size();
  for (int axis = 0; axis < shape_.size(); ++axis) {
    target.strides[axis] = axis < lead || shape[axis - lead] == 1 ? 0 : strides[axis - lead];
  }
}

int lowering::block_on(node& owner) {
  blocker_ = &owner;
  return blocked;
}

}  // namespace ingot::detail
