#include "core/node.hpp"

#include <algorithm>
#include <condition_variable>
#include <new>

#include "core/fail.hpp"
#include "core/immortal.hpp"
#include "core/recorder.hpp"
#include "core/shape.hpp"
#include "core/spin_lock.hpp"

namespace ingot::detail {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool keep_spare_nodes = false;
#else
constexpr bool keep_spare_nodes = true;
#endif

constexpr int max_spare_nodes = 512;

/// Plain data, so that it needs no construction and outlives arrays in static storage.
struct {
  spin_lock lock;
  int waiters = 0;
  std::uint64_t visits = 0;
  /// Expressions make and drop nodes in bursts longer than malloc's quick lists.
  int spare_count = 0;
  void* spare_nodes[max_spare_nodes] = {};
} graph;

struct kernel_finished : std::condition_variable_any {};

}  // namespace

node::node(const dims& lengths, std::int64_t count, dtype element_type, device location)
    : type(element_type), where(location), size(count), shape(lengths), strides(lengths) {
  make_row_major(strides);
}

void fail_null_handle() { fail<value_error>("array", "the handle is unassigned or was moved from"); }

void retain(node* target) noexcept { target->references.fetch_add(1, std::memory_order_relaxed); }

void release(node* target) noexcept {
  if (target->references.fetch_sub(1, std::memory_order_acq_rel) == 1) graph_lock().destroy(target);
}

array make_owner(const dims& shape, std::int64_t size, dtype type, device where) {
  const graph_lock lock;
  return access::adopt(graph_lock::new_node(shape, size, type, where));
}

array make_view(const array& x, const dims& shape, dims strides, std::int64_t shift) {
  const node& parent = node_of(x);
  array result = make_owner(shape, checked_size("view", shape, parent.type), parent.type, parent.where);
  node& view = node_of(result);
  view.strides = std::move(strides);
  view.offset = parent.offset + (view.size > 0 ? shift : 0);
  view.read_only = parent.read_only;
  view.owner = parent.owner;
  retain(view.owner);
  return result;
}

graph_lock::graph_lock() { graph.lock.lock(); }

graph_lock::~graph_lock() {
  graph.lock.unlock();
  while (freed_ != nullptr) free_block(std::exchange(freed_, freed_->next));
}

node* graph_lock::new_node(const dims& shape, std::int64_t size, dtype type, device where) {
  node* made = graph.spare_count == 0 ? new node(shape, size, type, where)
                                      : new (graph.spare_nodes[--graph.spare_count])
                                            node(shape, size, type, where);
  made->made_by = recorder::active();
  if (made->made_by != nullptr) made->made_by->made.insert(made);
  return made;
}

void graph_lock::link(node& reader, node* source) {
  edge& operand = reader.formula.operands[reader.formula.operand_count++];
  edge*& head = source->owner->readers;
  operand.source = source;
  operand.reader = &reader;
  operand.next = head;
  operand.previous = &head;
  if (head != nullptr) head->previous = &operand.next;
  head = &operand;
}

void graph_lock::unlink_operands(node& reader) {
  drop_operands(reader);
  sweep();
}

void graph_lock::drop_operands(node& reader) {
  if (reader.formula.function != nullptr) drop(std::exchange(reader.formula.function, nullptr));
  while (reader.formula.operand_count > 0) {
    const edge& operand = reader.formula.operands[--reader.formula.operand_count];
    if (operand.source == nullptr) continue;
    *operand.previous = operand.next;
    if (operand.next != nullptr) operand.next->previous = operand.previous;
    drop(operand.source);
  }
}

void graph_lock::drop(node* target) {
  // With one reference and the lock, no other thread can gain one.
  if (target->references.load(std::memory_order_acquire) == 1 ||
      target->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    condemn(target);
  }
}

void graph_lock::unpin(node& owner) {
  if (--owner.pins == 0 && owner.orphaned) destroy(&owner);
}

void graph_lock::destroy(node* target) {
  condemn(target);
  sweep();
}

void graph_lock::condemn(node* target) {
  if (target->pins > 0) {
    target->orphaned = true;
  } else {
    target->next_condemned = std::exchange(condemned_, target);
  }
}

[[gnu::flatten]] void graph_lock::sweep() {
  while (condemned_ != nullptr) {
    node* target = std::exchange(condemned_, condemned_->next_condemned);
    drop_operands(*target);
    if (target->is_view()) drop(target->owner);
    if (target->made_by != nullptr) target->made_by->retire(*target);
    if (target->memory != nullptr) target->memory->next = std::exchange(freed_, target->memory);
    if (keep_spare_nodes && graph.spare_count < max_spare_nodes) {
      target->~node();
      graph.spare_nodes[graph.spare_count++] = target;
    } else {
      delete target;
    }
  }
}

std::uint64_t graph_lock::new_visit() { return ++graph.visits; }

void graph_lock::wait() {
  ++graph.waiters;
  immortal<kernel_finished>().wait(graph.lock);
  --graph.waiters;
}

void graph_lock::notify() {
  if (graph.waiters > 0) immortal<kernel_finished>().notify_all();
}

}  // namespace ingot::detail
