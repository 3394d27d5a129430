#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ingot/interop/sharing.hpp"

// std::span and std::vector, with no copy.
namespace ingot {

/// A vector over the span's elements, which must outlive it. Const elements make it read-only.
template <shareable T, std::size_t Extent>
array wrap(std::span<T, Extent> values, device where = cpu) {
  return detail::wrap_shared(values.data(), {values.size()}, {.device = where});
}

/// The same for a std::vector, which must not be resized meanwhile.
template <shareable T, class Allocator>
array wrap(std::vector<T, Allocator>& values) {
  static_assert(!std::is_same_v<T, bool>, "std::vector<bool> packs its bits: copy it with asarray()");
  return wrap(std::span(values));
}

template <shareable T, class Allocator>
array wrap(const std::vector<T, Allocator>& values) {
  static_assert(!std::is_same_v<T, bool>, "std::vector<bool> packs its bits: copy it with asarray()");
  return wrap(std::span(values));
}

/// A temporary would be gone before the array: use adopt().
template <class T, class Allocator>
array wrap(const std::vector<T, Allocator>&& values) = delete;

/// A CPU array that takes over the vector's memory.
template <shareable T, class Allocator>
array adopt(std::vector<T, Allocator>&& values) {
  static_assert(!std::is_same_v<T, bool>, "std::vector<bool> packs its bits: copy it with asarray()");
  auto holder = std::make_unique<std::vector<T, Allocator>>(std::move(values));
  const std::span<T> elements(*holder);
  array owning = detail::wrap_owned(std::move(holder), elements.data(), std::ssize(elements));
  // Another allocator's memory may be pinned, shared, or part of an arena.
  if (std::is_same_v<Allocator, std::allocator<T>>) detail::claim_memory(owning);
  return owning;
}

/// All the elements of a contiguous CPU array, which must outlive the span. T is const unless you will write.
template <shareable T>
std::span<T> as_span(const array& x) {
  return {detail::lend_contiguous<T>("as_span", x, detail::side::host), static_cast<std::size_t>(x.size())};
}

/// A temporary would be gone before the span: give it a name.
template <class T>
std::span<T> as_span(const array&& x) = delete;

}  // namespace ingot
