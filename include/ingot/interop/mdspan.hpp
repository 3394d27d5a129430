#pragma once

#include <concepts>
#include <limits>
#include <utility>
#include <version>
#ifdef __cpp_lib_mdspan
#include <mdspan>
#endif

#include "ingot/interop/sharing.hpp"

// std::mdspan, cuda::std::mdspan or any other with their interface, with no copy.
namespace ingot {

/// An mdspan whose elements are at a pointer plus strides.
template <class Span>
concept strided_mdspan = shareable<typename Span::element_type> &&
    std::same_as<typename Span::data_handle_type, typename Span::element_type*> &&
    std::same_as<typename Span::reference, typename Span::element_type&> &&
    (Span::mapping_type::is_always_strided());

namespace detail {

/// A strided mapping need not start at offset 0.
template <class Span, std::size_t... Axes>
auto* first_element(const Span& values, std::index_sequence<Axes...> /*axes*/) {
  return values.data_handle() +
         (values.empty() ? 0 : values.mapping()(typename Span::index_type(0 * Axes)...));
}

}  // namespace detail

/// An array over the span's elements, which must outlive it. Const elements make it read-only.
template <strided_mdspan Span>
array wrap(const Span& values, device where = cpu) {
  dims shape;
  dims strides;
  if constexpr (Span::rank() > 0) {
    for (std::size_t axis = 0; axis < Span::rank(); ++axis) {
      shape.push_back(static_cast<std::int64_t>(values.extent(axis)));
      strides.push_back(static_cast<std::int64_t>(values.stride(axis)));
    }
  }
  return detail::wrap_shared(detail::first_element(values, std::make_index_sequence<Span::rank()>()), shape,
                             {.strides = strides, .device = where});
}

namespace detail {

/// Throws unless x's strides are positive and nested, as layout_stride requires, and its offsets are at most
/// `greatest`. Returns them, with a valid choice for each stride that x leaves open.
INGOT_API dims nested_strides(const char* operation, const array& x, std::uint64_t greatest);

/// Like layout_stride's, which takes its strides in the array type of its own library.
template <class Mapping>
concept takes_strides = requires(const Mapping& mapping) {
  Mapping(mapping.extents(), mapping.strides());
};

template <class Span, std::size_t... Axes>
auto mapping_for(const char* operation, const array& x, std::index_sequence<Axes...> /*axes*/) {
  using index = typename Span::index_type;
  using mapping = typename Span::mapping_type;
  [[maybe_unused]] const dims& shape = x.shape();
  const dims strides = nested_strides(operation, x, std::numeric_limits<index>::max());
  if (((Span::static_extent(Axes) != std::dynamic_extent &&
        std::cmp_not_equal(Span::static_extent(Axes), shape[Axes])) ||
       ...)) {
    fail_layout(operation, x, "the mdspan has other static extents");
  }
  const typename Span::extents_type extents{static_cast<index>(shape[Axes])...};
  if constexpr (takes_strides<mapping>) {
    return mapping(extents,
                   decltype(std::declval<mapping>().strides()){static_cast<index>(strides[Axes])...});
  } else {
    const mapping packed(extents);
    if (x.size() > 0 &&
        ((shape[Axes] > 1 && std::cmp_not_equal(packed.stride(Axes), strides[Axes])) || ...)) {
      fail_layout(operation, x, "the mdspan has another layout; use layout_stride");
    }
    return packed;
  }
}

template <class Span>
Span mdspan_on(side where, const char* operation, const array& x) {
  using T = typename Span::element_type;
  require_form(operation, x, shared_dtype<T>, where, Span::rank());
  const auto mapping = mapping_for<Span>(operation, x, std::make_index_sequence<Span::rank()>());
  return Span(lend<T>(operation, x), mapping);
}

}  // namespace detail

/// A CPU array, which must outlive the span, as this type of mdspan. Its elements are const unless you will
/// write.
template <strided_mdspan Span>
Span as_mdspan(const array& x) {
  return detail::mdspan_on<Span>(detail::side::host, "as_mdspan", x);
}

/// The same for a GPU array, ready for a kernel that you launch next on the current stream.
template <strided_mdspan Span>
Span as_device_mdspan(const array& x) {
  return detail::mdspan_on<Span>(detail::side::gpu, "as_device_mdspan", x);
}

/// A temporary would be gone before the span: give it a name.
template <class Span>
Span as_mdspan(const array&& x) = delete;
template <class Span>
Span as_device_mdspan(const array&& x) = delete;

#ifdef __cpp_lib_mdspan
/// as_mdspan for the std::mdspan that fits most arrays.
template <shareable T, std::size_t Rank>
auto as_mdspan(const array& x) {
  return as_mdspan<std::mdspan<T, std::dextents<std::int64_t, Rank>, std::layout_stride>>(x);
}

template <class T, std::size_t Rank>
void as_mdspan(const array&& x) = delete;
#endif

}  // namespace ingot
