#pragma once

#include <algorithm>
#include <vector>

#include "core/node.hpp"
#include "fusion/job.hpp"

// Walks over the graph of pending expressions. All run under the graph lock. The vectors of handles that
// they fill must outlive it, since dropping a handle takes it.
namespace ingot::detail {

/// The references to an owner that are not operands of pending nodes.
int outside_references(const node& owner);

/// Appends a handle, unless another thread has just dropped the last one.
void share_if_alive(node& target, std::vector<array>& found);

/// An expression may keep this much memory alive after the program has dropped it, or this many of its
/// largest such input. `total = total + load(...)` in a loop would otherwise hold every file.
inline constexpr std::int64_t max_stranded_bytes = std::int64_t{32} << 20;
inline constexpr int max_stranded_inputs = 4;

/// The size of the kernel that would evaluate some pending nodes, with what they share counted once.
class size_counter {
 public:
  void add(node& source);
  bool fits() const { return operations <= max_operations && inputs <= max_inputs; }

  bool strands_too_much() const {
    return stranded_bytes_ > std::max(max_stranded_bytes, max_stranded_inputs * largest_stranded_);
  }

  int operations = 0;
  int inputs = 0;
  std::int64_t input_bytes = 0;

 private:
  std::int64_t stranded_bytes_ = 0;
  std::int64_t largest_stranded_ = 0;
  std::uint64_t visit_ = graph_lock::new_visit();
};

/// The nearest pending nodes that read `owner` and that a handle or a view can still show. The caller's
/// handle to `unnamed` does not count.
void find_visible_readers(node& owner, const node* unnamed, std::vector<array>& found);

/// What to evaluate to shorten an oversized expression. Arrays that the program holds come first, so that a
/// loop splits at the same place in each turn.
void find_split(node& root, std::vector<array>& found);

}  // namespace ingot::detail
