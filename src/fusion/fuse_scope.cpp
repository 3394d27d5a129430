#include "fusion/fuse_scope.hpp"

#include <functional>

#include "fusion/evaluate.hpp"
#include "ingot/eval.hpp"

namespace ingot::detail {
namespace {

thread_local fuse_scope* outermost = nullptr;

bool overlap(const block& a, const block& b) {
  const std::less<> before;
  return before(a.data, b.data + b.bytes) && before(b.data, a.data + a.bytes);
}

}  // namespace

fuse_scope::fuse_scope() {
  if (outermost == nullptr) outermost = this;
}

fuse_scope::~fuse_scope() {
  if (outermost == this) outermost = nullptr;
}

void fuse_scope::settle() {
  for (const auto& [owner, handle] : read_) settle_readers(*owner);
}

bool fuse_scope::defer_read(node& owner) {
  if (outermost == nullptr) return false;
  if (!outermost->read_.contains(&owner)) outermost->read_.emplace(&owner, share(owner));
  return true;
}

void fuse_scope::settle_aliases(const node& owner, const node* unnamed) {
  if (outermost == nullptr) return;
  std::erase_if(outermost->read_, [](const auto& entry) {
    const graph_lock lock;
    return entry.first->readers == nullptr;
  });
  for (const auto& [other, handle] : outermost->read_) {
    if (other != &owner && overlap(*other->memory, *owner.memory)) settle_readers(*other, unnamed);
  }
}

void run_fused(void (*call)(void*), void* context) {
  fuse_scope scope;
  try {
    call(context);
  } catch (...) {
    scope.settle();
    throw;
  }
  scope.settle();
}

}  // namespace ingot::detail
