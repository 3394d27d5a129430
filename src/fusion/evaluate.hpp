#pragma once

#include <span>

#include "core/node.hpp"

namespace ingot::detail {

/// Gives the node's owner its memory and values, if it has none yet. The caller holds a reference.
void evaluate(node& target);
/// The same for several, in as few kernels as their shapes and sizes allow.
void evaluate(std::span<const array> targets);

/// Evaluates each pending expression that reads the owner and that someone can still look at, and waits for
/// other threads' kernels to be done with it. `unnamed` is a node that the caller holds and will use up.
void settle_readers(node& owner, const node* unnamed = nullptr);

/// For a library call: evaluates x, and orders the stream after its last write.
INGOT_API const void* address_for_read(const array& x, queue& stream);
/// The same before a write: settles x's readers too, and orders the stream after every use.
INGOT_API void* address_for_write(const array& x, queue& stream);

}  // namespace ingot::detail
