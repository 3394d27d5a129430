#pragma once

#include <atomic>

#include <cstdint>

#include <string_view>

#include "core/pool.hpp"
#include "ingot/array.hpp"
#include "ingot/math_mode.hpp"

// What an array handle points to. A node is an owner, which has memory or a pending expression that will
// fill it, or a view of an owner. Pending nodes and the owners that they read form one graph.
namespace ingot::detail {

enum class opcode : std::uint8_t;

/// The bytes of one element of any type.
struct constant {
  std::uint64_t words[2];
};

/// One operand of a pending node: an array, linked into its owner's list of readers, or a constant.
struct edge {
  /// Null for a constant.
  node* source;
  constant value;
  node* reader;
  edge* next;
  edge** previous;
};

enum class node_state : std::uint8_t {
  ready,
  pending,
  /// Pending, and some thread is evaluating it.
  running,
};

inline constexpr int max_operands = 6;

/// How a pending node gets its values. Guarded by the graph lock.
struct expression {
  opcode op;
  /// The type that the operands are converted to.
  dtype input;
  std::uint8_t operand_count = 0;
  math_mode mode;
  /// Whether it and its inputs run through memory together, so that storing it changes no kernel's axes.
  bool in_step = true;
  std::uint32_t stream_generation;
  queue* stream;
  /// For a custom operation, a reference to the node that holds its definition.
  node* function = nullptr;
  /// Upper bounds on the operations and the inputs of a kernel that evaluates it.
  int operations = 0;
  int inputs = 0;
  /// Upper bounds on its cost for one element, in additions, and on the memory of its inputs.
  int cost;
  std::int64_t input_bytes = 0;
  /// How many kernels have computed it without storing it.
  int uses = 0;
  /// What the graph walk numbered `visit` found here.
  int visit_result;
  edge operands[max_operands];
};

struct node {
  /// Handles, views and edges.
  std::atomic<int> references = 1;
  std::atomic<node_state> state = node_state::ready;
  dtype type;
  device where;
  bool read_only = false;
  std::int64_t size;
  /// In elements, from the start of the owner's memory.
  std::int64_t offset = 0;
  dims shape;
  dims strides;
  /// Itself, unless it is a view.
  node* owner = this;

  // The rest is used in owners only.
  /// Null while pending, and for an empty array.
  block* memory = nullptr;
  /// Other code can write the memory.
  std::atomic<bool> external = false;
  /// No reference is left, so the last kernel that reads it frees it.
  bool orphaned = false;
  /// Kernels being issued that read the memory on behalf of an expression.
  int pins = 0;
  edge* readers = nullptr;
  std::uint64_t visit = 0;
  /// The recording that was under way when it was made, until that ends.
  recorder* made_by = nullptr;
  node* next_condemned;
  expression formula;

  node(const dims& lengths, std::int64_t count, dtype element_type, device location);

  bool is_view() const { return owner != this; }
  bool is_ready() const { return owner->state.load(std::memory_order_acquire) == node_state::ready; }
  /// The first element. The owner must be ready and not empty.
  std::byte* address() const { return owner->memory->data + offset * itemsize(type); }
};

struct access {
  static node* get(const array& handle) { return handle.node_; }
  /// Takes the handle's reference.
  static node* take(array& handle) { return std::exchange(handle.node_, nullptr); }
  /// Gives a reference to a new handle.
  static array adopt(node* target) {
    array handle;
    handle.node_ = target;
    return handle;
  }
};

[[noreturn]] INGOT_API void fail_null_handle();

inline node& node_of(const array& handle) {
  node* target = access::get(handle);
  if (target == nullptr) fail_null_handle();
  return *target;
}

/// Another handle to a node that is known to be alive.
inline array share(node& target) {
  retain(&target);
  return access::adopt(&target);
}

/// A row-major owner with no memory yet.
array make_owner(const dims& shape, std::int64_t size, dtype type, device where);
array allocate_array(std::string_view operation, const dims& shape, dtype type, memory_pool& pool);
/// A view of x's owner, starting `shift` elements past x's first. The caller has checked the bounds.
array make_view(const array& x, const dims& shape, dims strides, std::int64_t shift);

/// Guards the edges between nodes. It is held for bookkeeping only, never while a kernel runs or compiles,
/// and memory freed under it is handed back after it is released.
class graph_lock {
 public:
  graph_lock();
  graph_lock(const graph_lock&) = delete;
  graph_lock& operator=(const graph_lock&) = delete;
  ~graph_lock();

  static node* new_node(const dims& shape, std::int64_t size, dtype type, device where);
  /// Makes `source`, whose reference it takes, the reader's next operand.
  static void link(node& reader, node* source);
  /// Drops a node's operands.
  void unlink_operands(node& reader);
  void unpin(node& owner);
  /// Frees a node with no references.
  void destroy(node* target);

  /// A number that no node's `visit` holds yet.
  static std::uint64_t new_visit();

  /// Waits until another thread finishes a kernel.
  static void wait();
  static void notify();

 private:
  void drop_operands(node& reader);
  void drop(node* target);
  void condemn(node* target);
  /// Frees the condemned nodes, and those that only they held. A loop is much quicker here than recursion.
  void sweep();

  node* condemned_ = nullptr;
  block* freed_ = nullptr;
};

}  // namespace ingot::detail
