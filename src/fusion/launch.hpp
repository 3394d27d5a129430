#pragma once

#include "core/node.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/job.hpp"
#include "fusion/lowering.hpp"

namespace ingot::detail {

/// One kernel from lowering to its end. The memory that it reads is pinned in between: it stays alive, and
/// another thread's write to it waits.
class launch {
 public:
  launch() = default;
  launch(const launch&) = delete;
  launch& operator=(const launch&) = delete;
  ~launch() {
    if (pinned_.empty()) return;
    graph_lock lock;
    unpin(lock);
  }

  /// Lowers the value that `build` makes from a lowering, first evaluating whatever cannot be inlined.
  template <class Build>
  void prepare(const dims& shape, Build build) {
    for (;;) {
      array blocker;
      {
        const graph_lock lock;
        lowering lowered(work_, shape, current_math_mode(), 0);
        const int value = build(lowered);
        if (value != lowering::blocked) {
          work_.results.push_back(static_cast<std::uint16_t>(value));
          return pin(lowered);
        }
        blocker = share(*lowered.blocker());
      }
      evaluate(node_of(blocker));
    }
  }

  /// Both are called under the graph lock.
  void pin(const lowering& lowered);
  void unpin(graph_lock& lock);

  /// Issues the kernel, whose outputs have their addresses and are ready for a write on the stream.
  void run(queue& stream);

  job& work() { return work_; }

 private:
  job work_;
  static_vector<node*, max_sources> pinned_;
};

}  // namespace ingot::detail
