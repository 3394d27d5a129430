#include "fusion/graph.hpp"

#include <span>

#include "fusion/lowering.hpp"

namespace ingot::detail {
namespace {

std::span<const edge> operands_of(const node& pending) {
  return {pending.formula.operands, pending.formula.operand_count};
}

/// Whether the program has dropped a stored input. One with many references is not worth the count.
bool is_stranded(const node& source) {
  constexpr int few = 8;
  if (source.owner->external) return false;
  if (source.is_view()) return source.references == 1 && source.owner->references == 1;
  return source.references <= few && outside_references(source) == 0;
}

void collect_readers(const node& owner, const node* unnamed, std::uint64_t visit, std::vector<array>& found) {
  for (const edge* use = owner.readers; use != nullptr; use = use->next) {
    node& reader = *use->reader;
    if (std::exchange(reader.visit, visit) == visit) continue;
    if (outside_references(reader) > (&reader == unnamed ? 1 : 0)) {
      share_if_alive(reader, found);
    } else {
      collect_readers(reader, unnamed, visit, found);
    }
  }
}

void collect_held(const node& pending, std::uint64_t visit, std::vector<array>& found) {
  for (const edge& operand : operands_of(pending)) {
    if (operand.source == nullptr) continue;
    node& owner = *operand.source->owner;
    if (owner.is_ready() || std::exchange(owner.visit, visit) == visit || is_cheap_generator(owner)) continue;
    if (outside_references(owner) > 0) {
      share_if_alive(owner, found);
    } else {
      collect_held(owner, visit, found);
    }
  }
}

}  // namespace

int outside_references(const node& owner) {
  int count = owner.references.load(std::memory_order_acquire);
  for (const edge* use = owner.readers; use != nullptr; use = use->next)
    count -= use->source == &owner ? 1 : 0;
  return count;
}

void share_if_alive(node& target, std::vector<array>& found) {
  found.emplace_back();
  for (int count = target.references; count > 0;) {
    if (target.references.compare_exchange_weak(count, count + 1)) {
      found.back() = access::adopt(&target);
      return;
    }
  }
  found.pop_back();
}

void size_counter::add(node& source) {
  if (std::exchange(source.visit, visit_) == visit_) return;
  if (source.is_ready()) {
    ++inputs;
    const auto bytes = static_cast<std::int64_t>(source.owner->memory->bytes);
    input_bytes += bytes;
    if (!is_stranded(source)) return;
    stranded_bytes_ += bytes;
    largest_stranded_ = std::max(largest_stranded_, bytes);
  } else if (source.is_view()) {
    // Through a view, nothing is shared with the rest.
    operations += source.owner->formula.operations;
    inputs += source.owner->formula.inputs;
    input_bytes += source.owner->formula.input_bytes;
  } else {
    ++operations;
    for (const edge& operand : operands_of(source)) {
      if (operand.source != nullptr) add(*operand.source);
    }
  }
}

void find_visible_readers(node& owner, const node* unnamed, std::vector<array>& found) {
  if (owner.readers != nullptr) collect_readers(owner, unnamed, graph_lock::new_visit(), found);
}

void find_split(node& root, std::vector<array>& found) {
  collect_held(root, graph_lock::new_visit(), found);
  if (!found.empty()) return;
  node* largest = nullptr;
  const auto size_of = [](const node* owner) { return owner->formula.operations + owner->formula.inputs; };
  for (const edge& operand : operands_of(root)) {
    if (operand.source == nullptr || operand.source->is_ready()) continue;
    if (largest == nullptr || size_of(operand.source->owner) > size_of(largest))
      largest = operand.source->owner;
  }
  if (largest != nullptr) share_if_alive(*largest, found);
}

}  // namespace ingot::detail
