#pragma once

#include <concepts>
#include <span>

#include "ingot/array.hpp"

// When pending expressions run.
namespace ingot {

/// Issues the work of each pending array, without waiting for it. Those of one shape share a kernel.
INGOT_API void eval(std::span<const array> arrays);

/// Evaluates its arguments and returns the first.
template <std::convertible_to<array>... Arrays>
array eval(array first, const Arrays&... rest) {
  array arrays[] = {std::move(first), rest...};
  eval(arrays);
  return std::move(arrays[0]);
}

/// True until the array's values have been issued.
INGOT_API bool is_pending(const array& x);

/// With fusion off, every operation runs at once as its own kernel. INGOT_FUSION=0 sets the start value.
INGOT_API void set_fusion(bool enabled);
INGOT_API bool fusion_enabled();

namespace detail {

INGOT_API void run_fused(void (*call)(void*), void* context);

}  // namespace detail

/// Runs `body`, inside which reads of wrapped and exported memory are deferred and fuse like any other.
/// They are all issued by the time it returns. Only Ingot may write that memory meanwhile.
template <class Function>
void fuse(Function body) {
  detail::run_fused([](void* context) { (*static_cast<Function*>(context))(); }, &body);
}

}  // namespace ingot
