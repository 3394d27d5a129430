#include "fusion/evaluate.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "fusion/fuse_scope.hpp"
#include "fusion/graph.hpp"
#include "fusion/launch.hpp"
#include "ingot/eval.hpp"

namespace ingot::detail {
namespace {

/// Pending owners of one shape and device, which one kernel evaluates.
using batch = static_vector<node*, max_outputs>;

/// Waits out other threads' evaluations, and leaves in `roots` those still to do.
void drop_finished(batch& roots) {
  const auto in_state = [](node_state state) {
    return [state](const node* root) { return root->state == state; };
  };
  while (std::any_of(roots.begin(), roots.end(), in_state(node_state::running))) graph_lock::wait();
  const node* const* end = std::remove_if(roots.begin(), roots.end(), in_state(node_state::ready));
  while (roots.end() != end) roots.pop_back();
}

/// Lowers the roots and marks them as running, or returns what must be evaluated first.
array try_claim(batch& roots, launch& kernel) {
  const graph_lock lock;
  drop_finished(roots);
  if (roots.empty()) return {};
  int uses = 0;
  for (const node* root : roots) uses = std::max(uses, root->formula.uses);

  lowering lowered(kernel.work(), roots[0]->shape, roots[0]->formula.mode, uses);
  for (const node* root : roots) lowered.add_output(root->type, root->shape, root->strides);
  for (node* root : roots) {
    const int value = lowered.value_of(*root);
    if (value == lowering::blocked) return share(*lowered.blocker());
    kernel.work().results.push_back(static_cast<std::uint16_t>(value));
  }
  kernel.pin(lowered);
  for (node* root : roots) root->state.store(node_state::running, std::memory_order_relaxed);
  return {};
}

/// Evaluates the roots, or returns what must be evaluated first.
array try_evaluate(batch& roots) {
  // What was pending before a recording began runs once, now, and is no part of it.
  std::optional<recorder::scope> paused;
  const recorder* recording = recorder::active();
  if (recording != nullptr && !roots.empty() && roots[0]->made_by != recording) paused.emplace(nullptr);

  launch kernel;
  array blocker = try_claim(roots, kernel);
  if (access::get(blocker) != nullptr || roots.empty()) return blocker;

  try {
    const queue_lease stream(*roots[0]->formula.stream, roots[0]->formula.stream_generation);
    memory_pool& pool = pool_of(roots[0]->where);
    for (int i = 0; i < roots.size(); ++i) {
      node& root = *roots[i];
      root.memory = pool.allocate("eval", root.size * itemsize(root.type), stream.get());
      kernel.work().accessors[i].address = root.memory->data;
    }
    kernel.run(stream.get());
  } catch (...) {
    // They stay pending, so the caller may free some memory and try again.
    for (node* root : roots) {
      if (root->memory != nullptr) free_block(std::exchange(root->memory, nullptr));
    }
    const graph_lock lock;
    for (node* root : roots) root->state = node_state::pending;
    graph_lock::notify();
    throw;
  }

  graph_lock lock;
  kernel.unpin(lock);
  for (node* root : roots) {
    lock.unlink_operands(*root);
    root->state.store(node_state::ready, std::memory_order_release);
  }
  return {};
}

/// A loop, since a chain of blockers can be long and each launch takes much stack.
[[gnu::noinline]] void evaluate_batch(batch& roots) {
  std::vector<array> blockers;
  for (;;) {
    batch next;
    if (!blockers.empty()) next.push_back(node_of(blockers.back()).owner);
    array blocker = try_evaluate(blockers.empty() ? roots : next);
    if (access::get(blocker) != nullptr) {
      blockers.push_back(std::move(blocker));
    } else if (blockers.empty()) {
      return;
    } else {
      blockers.pop_back();
    }
  }
}

/// Moves into `roots` the first of `waiting`, with those soon after it that can share its kernel.
void take_batch(std::vector<node*>& waiting, batch& roots) {
  constexpr std::size_t search_depth = 4 * max_outputs;
  const graph_lock lock;
  size_counter size;
  const node& first = *waiting.back();
  const std::size_t end = waiting.size() - std::min(waiting.size(), search_depth);
  for (std::size_t i = waiting.size(); i-- > end && !roots.full();) {
    node* candidate = waiting[i];
    if (!candidate->is_ready() && std::find(roots.begin(), roots.end(), candidate) == roots.end()) {
      if (candidate->where != first.where || candidate->shape != first.shape ||
          candidate->formula.stream != first.formula.stream ||
          candidate->formula.mode != first.formula.mode) {
        continue;
      }
      size.add(*candidate);
      if (!roots.empty() && !size.fits()) return;
      roots.push_back(candidate);
    }
    waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace

void evaluate(node& target) {
  if (target.is_ready()) return;
  batch roots;
  roots.push_back(target.owner);
  evaluate_batch(roots);
}

void evaluate(std::span<const array> targets) {
  if (targets.size() == 1) return evaluate(node_of(targets[0]));
  std::vector<node*> waiting;
  for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
    if (!node_of(*target).is_ready()) waiting.push_back(node_of(*target).owner);
  }
  while (!waiting.empty()) {
    batch roots;
    take_batch(waiting, roots);
    evaluate_batch(roots);
  }
}

void settle_readers(node& owner, const node* unnamed) {
  for (;;) {
    std::vector<array> readers;
    {
      const graph_lock lock;
      while (owner.pins > 0) graph_lock::wait();
      find_visible_readers(owner, unnamed, readers);
    }
    if (readers.empty()) return;
    evaluate(readers);
  }
}

const void* address_for_read(const array& x, queue& stream) {
  node& source = node_of(x);
  if (source.size == 0) return nullptr;
  evaluate(source);
  use_for_read(*source.owner, stream);
  return source.address();
}

void* address_for_write(const array& x, queue& stream) {
  node& target = node_of(x);
  if (target.size == 0) return nullptr;
  evaluate(target);
  settle_readers(*target.owner);
  fuse_scope::settle_aliases(*target.owner, nullptr);
  use_for_write(*target.owner, stream);
  return target.address();
}

}  // namespace ingot::detail

namespace ingot {

void eval(std::span<const array> arrays) { detail::evaluate(arrays); }

bool is_pending(const array& x) { return !detail::node_of(x).is_ready(); }

}  // namespace ingot
