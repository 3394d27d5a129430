#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "ingot/array.hpp"
#include "ingot/memory.hpp"

struct __half;
struct __nv_bfloat16;

// What the adapters in this folder have in common.
namespace ingot {

/// The element type that has T's bits. Specialise it for a type of your own, such as cuComplex.
template <class T>
struct element_for {
  using type = T;
};
template <>
struct element_for<::__half> {
  using type = half;
};
template <>
struct element_for<::__nv_bfloat16> {
  using type = bhalf;
};

/// A type, const or not, through which an array's memory can be shared.
template <class T>
concept shareable = element<typename element_for<std::remove_const_t<T>>::type> &&
                    sizeof(T) == sizeof(typename element_for<std::remove_const_t<T>>::type);

template <shareable T>
inline constexpr dtype shared_dtype = dtype_of<typename element_for<std::remove_const_t<T>>::type>;

}  // namespace ingot

namespace ingot::detail {

enum class side { host, gpu };

inline constexpr int any_rank = -1;

INGOT_API void require_side(const char* operation, device given, side wanted);
INGOT_API void require_form(const char* operation, const array& x, dtype type, side where, int rank);
/// Throws a shape_error that gives x's layout, and then `cause`.
[[noreturn]] INGOT_API void fail_layout(const char* operation, const array& x, const char* cause);
INGOT_API void* lend_memory(const char* operation, const array& x, bool writable, std::size_t alignment);
/// Tells Ingot that no other code will write a vector just made by wrap(), so that its readers may fuse.
INGOT_API void claim_memory(const array& wrapped);

/// x's first element, ready for work on the current stream. Call it once all else has been checked.
template <shareable T>
T* lend(const char* operation, const array& x) {
  return static_cast<T*>(lend_memory(operation, x, !std::is_const_v<T>, alignof(T)));
}

template <shareable T>
T* lend_contiguous(const char* operation, const array& x, side where) {
  require_form(operation, x, shared_dtype<T>, where, any_rank);
  if (!x.is_contiguous()) fail_layout(operation, x, "it is not contiguous; copy() it");
  return lend<T>(operation, x);
}

/// wrap() for any shareable type; read-only if that is const.
template <shareable T>
array wrap_shared(T* first, const dims& shape, const wrap_options& options = {}) {
  return ingot::wrap(first, shared_dtype<T>, shape, options);
}

/// A vector over memory that `holder` owns. It destroys the holder after its last use.
template <class Holder, shareable T>
array wrap_owned(std::unique_ptr<Holder> holder, T* first, std::int64_t count, device where = cpu) {
  array owning = wrap_shared(first, {count},
                             {.device = where,
                              .release = [](void* owner) { delete static_cast<Holder*>(owner); },
                              .owner = holder.get()});
  static_cast<void>(holder.release());  // NOLINT(bugprone-unused-return-value): the array has it now
  return owning;
}

}  // namespace ingot::detail
