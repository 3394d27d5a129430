#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "ingot/device.hpp"
#include "ingot/dims.hpp"
#include "ingot/dtype.hpp"
#include "ingot/export.hpp"
#include "ingot/scalar.hpp"
#include "ingot/subscript.hpp"

namespace ingot {

class array;

namespace detail {

struct node;
struct access;

INGOT_API void retain(node* target) noexcept;
INGOT_API void release(node* target) noexcept;
/// Lets a recording see that a name has moved from one array to another.
INGOT_API void note_rebinding(const void* handle, node* before, node* after) noexcept;

template <class... Subscripts>
concept has_index_array = (std::is_convertible_v<Subscripts, array> || ...);

}  // namespace detail

class indexed;
class operand;

struct transfer_options {
  /// Put a copy on the CPU in page-locked memory, so that transfers to and from it do not block.
  bool pinned = false;
};

/// A shared handle to n-dimensional data on one device. Copying the handle copies no data.
class INGOT_API array {
 public:
  /// A handle to nothing; any use but assignment throws.
  array() = default;
  array(const array& other) noexcept : node_(other.node_) {
    if (node_ != nullptr) detail::retain(node_);
  }
  array(array&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  ~array() {
    if (node_ != nullptr) detail::release(node_);
  }

  /// Rebinds a named array. To write into it, use assign().
  array& operator=(const array& other) & noexcept { return *this = array(other); }
  array& operator=(array&& other) & noexcept {
    array taken(std::move(other));
    if (node_ != taken.node_) detail::note_rebinding(this, node_, taken.node_);
    std::swap(node_, taken.node_);
    return *this;
  }

  const dims& shape() const;
  /// The length of one axis; negative axes count from the end.
  std::int64_t shape(int axis) const;
  /// Steps between neighbours along each axis, in elements.
  const dims& strides() const;
  int ndim() const;
  std::int64_t size() const;
  ingot::dtype dtype() const;
  ingot::device device() const;
  /// True if the elements lie in row-major order with no gaps.
  bool is_contiguous() const;

  /// A view, by NumPy's basic indexing: integers, slices, newaxis and ellipsis.
  template <std::convertible_to<subscript>... Subscripts>
  indexed operator()(const Subscripts&... subscripts) const;
  /// The same, for subscripts chosen at run time.
  indexed at(std::span<const subscript> subscripts) const;

  /// A member class, so that array's operators are found for it. It is defined in selection.hpp.
  class selection;
  /// NumPy's advanced indexing: some subscripts are boolean masks or arrays of indices.
  template <class... Subscripts>
  requires detail::has_index_array<Subscripts...> selection operator()(Subscripts&&... subscripts) const;

  /// A new array of another type. Out-of-range floats saturate; integers wrap.
  array astype(ingot::dtype type) const&;
  array astype(ingot::dtype type) &&;
  /// A new, contiguous array with the same values.
  array copy() const;
  /// A copy on a device; always a copy, so that a program means the same on every machine.
  array to(ingot::device where, const transfer_options& options = {}) const;

  /// Writes `values`, broadcast to this shape, into the data that this handle shares.
  array& assign(operand values);
  array& operator+=(operand other);
  array& operator-=(operand other);
  array& operator*=(operand other);
  array& operator/=(operand other);
  array& operator%=(operand other);
  array& operator&=(operand other);
  array& operator|=(operand other);
  array& operator^=(operand other);
  array& operator<<=(operand other);
  array& operator>>=(operand other);

  /// The only element, converted to T. Waits for the device.
  template <element T>
  T item() const {
    T value{};
    read_item(&value, dtype_of<T>);
    return value;
  }

  /// All elements in row-major order, converted to T. Waits for the device.
  template <element T>
  std::vector<T> to_vector() const {
    std::vector<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>> values(
        static_cast<std::size_t>(size()));
    read_all(values.data(), dtype_of<T>);
    if constexpr (std::is_same_v<T, bool>) {
      return std::vector<bool>(values.begin(), values.end());
    } else {
      return values;
    }
  }

  explicit operator bool() const { return item<bool>(); }

  /// The address of the first element, on the array's device, ready for work on the current stream.
  /// T is the element type or void. Unless T is const, reads of this data are never deferred again.
  template <class T>
  T* data() const {
    if constexpr (!std::is_void_v<T>) require_type(dtype_of<std::remove_const_t<T>>);
    return static_cast<T*>(export_pointer(!std::is_const_v<T>));
  }

  // Hidden friends: found only when an argument is an array.
  friend INGOT_API array operator+(operand a, operand b);
  friend INGOT_API array operator-(operand a, operand b);
  friend INGOT_API array operator*(operand a, operand b);
  friend INGOT_API array operator/(operand a, operand b);
  friend INGOT_API array operator%(operand a, operand b);
  friend INGOT_API array operator&(operand a, operand b);
  friend INGOT_API array operator|(operand a, operand b);
  friend INGOT_API array operator^(operand a, operand b);
  friend INGOT_API array operator<<(operand a, operand b);
  friend INGOT_API array operator>>(operand a, operand b);
  friend INGOT_API array operator==(operand a, operand b);
  friend INGOT_API array operator!=(operand a, operand b);
  friend INGOT_API array operator<(operand a, operand b);
  friend INGOT_API array operator<=(operand a, operand b);
  friend INGOT_API array operator>(operand a, operand b);
  friend INGOT_API array operator>=(operand a, operand b);
  friend INGOT_API array operator+(array x);
  friend INGOT_API array operator-(array x);
  friend INGOT_API array operator~(array x);
  friend INGOT_API array operator!(array x);

 private:
  friend struct detail::access;

  void read_item(void* destination, ingot::dtype type) const;
  void read_all(void* destination, ingot::dtype type) const;
  void require_type(ingot::dtype type) const;
  void* export_pointer(bool writable) const;

  detail::node* node_ = nullptr;
};

/// An argument that is an array or a C++ number. It takes over a temporary array, which is how a
/// write knows that nothing else can read its right side.
class operand {
 public:
  operand(const array& values) noexcept : values_(values) {}
  operand(array&& values) noexcept : values_(std::move(values)) {}
  operand(const scalar& number) : number_(number), is_number_(true) {}
  template <element T>
  operand(T number) : number_(number), is_number_(true) {}

  bool is_number() const { return is_number_; }
  const scalar& number() const { return number_; }
  array& values() { return values_; }
  const array& values() const { return values_; }

 private:
  array values_;
  scalar number_;
  bool is_number_ = false;
};

INGOT_API array logical_and(operand a, operand b);
INGOT_API array logical_or(operand a, operand b);

/// Arguments of && and ||, which must match exactly to win over the built-in operators.
template <class A, class B>
concept logical_operands =
    (std::is_convertible_v<A, array> ||
     std::is_convertible_v<B, array>)&&std::is_convertible_v<A, operand>&& std::is_convertible_v<B, operand>;

template <class A, class B>
requires logical_operands<A, B> array operator&&(A a, B b) { return logical_and(std::move(a), std::move(b)); }

template <class A, class B>
requires logical_operands<A, B> array operator||(A a, B b) { return logical_or(std::move(a), std::move(b)); }

/// What a(...) returns: a view that reads as an array, and that `=` writes while it is a temporary.
class indexed : public array {
 public:
  explicit indexed(array view) : array(std::move(view)) {}
  indexed(const indexed&) = default;
  indexed(indexed&&) = default;
  ~indexed() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator): these write elements and rebind nothing.
  void operator=(operand values) && { assign(std::move(values)); }
  void operator=(const indexed& values) && { assign(values); }
  // NOLINTEND(misc-unconventional-assign-operator)
};

template <std::convertible_to<subscript>... Subscripts>
indexed array::operator()(const Subscripts&... subscripts) const {
  const std::initializer_list<subscript> list{subscript(subscripts)...};
  return at({list.begin(), list.size()});
}

}  // namespace ingot
