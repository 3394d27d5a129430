#pragma once

#include <unordered_map>

#include "core/node.hpp"

namespace ingot::detail {

/// While one is open on a thread, reads of external memory are deferred there like any other.
class fuse_scope {
 public:
  fuse_scope();
  fuse_scope(const fuse_scope&) = delete;
  fuse_scope& operator=(const fuse_scope&) = delete;
  ~fuse_scope();

  /// Issues every deferred read, unless an outer scope will.
  void settle();

  /// Notes a deferred read of an external owner. False if no scope is open, and the read must be issued now.
  static bool defer_read(node& owner);
  /// Before a write to an owner, issues the deferred reads of other wraps of its memory.
  static void settle_aliases(const node& owner, const node* unnamed);

 private:
  std::unordered_map<node*, array> read_;
};

}  // namespace ingot::detail
