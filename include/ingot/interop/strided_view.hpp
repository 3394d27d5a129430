#pragma once

#include <concepts>
#include <cstdint>

#include "ingot/interop/sharing.hpp"
#include "ingot/stream.hpp"

#ifdef __CUDACC__
#define INGOT_HOST_DEVICE __host__ __device__
#else
#define INGOT_HOST_DEVICE
#endif

// Arrays as arguments of your own kernels and loops.
namespace ingot {

/// A pointer with a shape and strides, to pass by value. It owns nothing and checks no index.
template <class T, int Rank>
class strided_view {
  static_assert(Rank >= 0 && Rank <= max_rank);

 public:
  using element_type = T;
  static constexpr int rank = Rank;

  strided_view() = default;

  /// `first` is the element at index (0, ..., 0). Strides are in elements.
  INGOT_HOST_DEVICE strided_view(T* first, const std::int64_t* shape, const std::int64_t* strides)
      : first_(first) {
    for (int axis = 0; axis < Rank; ++axis) {
      shape_[axis] = shape[axis];
      strides_[axis] = strides[axis];
    }
  }

  template <std::same_as<std::remove_const_t<T>> Writable>
  INGOT_HOST_DEVICE strided_view(const strided_view<Writable, Rank>& other)
      : strided_view(other.first_, other.shape_, other.strides_) {}

  INGOT_HOST_DEVICE T* data() const { return first_; }
  INGOT_HOST_DEVICE std::int64_t shape(int axis) const { return shape_[axis]; }
  INGOT_HOST_DEVICE std::int64_t stride(int axis) const { return strides_[axis]; }

  INGOT_HOST_DEVICE std::int64_t size() const {
    std::int64_t count = 1;
    for (int axis = 0; axis < Rank; ++axis) count *= shape_[axis];
    return count;
  }

  /// One index for each axis.
  template <std::integral... Indices>
  requires(sizeof...(Indices) == Rank) INGOT_HOST_DEVICE T& operator()(Indices... indices) const {
    std::int64_t offset = 0;
    [[maybe_unused]] int axis = 0;
    ((offset += static_cast<std::int64_t>(indices) * strides_[axis++]), ...);
    return first_[offset];
  }

  /// Element `position` in row-major order. It costs a division for each axis but the first.
  INGOT_HOST_DEVICE T& flat(std::int64_t position) const {
    std::int64_t offset = 0;
    for (int axis = Rank - 1; axis > 0; --axis) {
      offset += position % shape_[axis] * strides_[axis];
      position /= shape_[axis];
    }
    return first_[offset + position * strides_[0]];
  }

 private:
  friend class strided_view<const T, Rank>;

  T* first_ = nullptr;
  std::int64_t shape_[Rank > 0 ? Rank : 1] = {};
  std::int64_t strides_[Rank > 0 ? Rank : 1] = {};
};

namespace detail {

template <shareable T, int Rank>
strided_view<T, Rank> view_on(side where, const char* operation, const array& x) {
  require_form(operation, x, shared_dtype<T>, where, Rank);
  return {lend<T>(operation, x), x.shape().begin(), x.strides().begin()};
}

}  // namespace detail

/// A GPU array, ready for a kernel that you launch next on current_stream(x.device()).native(). The array may
/// be dropped as soon as that is launched. T is const unless the kernel writes.
template <shareable T, int Rank>
strided_view<T, Rank> device_view(const array& x) {
  return detail::view_on<T, Rank>(detail::side::gpu, "device_view", x);
}

/// The same for a CPU array, which must outlive the view.
template <shareable T, int Rank>
strided_view<T, Rank> host_view(const array& x) {
  return detail::view_on<T, Rank>(detail::side::host, "host_view", x);
}

/// A temporary would be gone before its view: give it a name.
template <class T, int Rank>
strided_view<T, Rank> device_view(const array&& x) = delete;
template <class T, int Rank>
strided_view<T, Rank> host_view(const array&& x) = delete;

}  // namespace ingot

#undef INGOT_HOST_DEVICE
