#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ingot/array.hpp"

// Indexing by masks and by arrays of indices.
namespace ingot {

namespace detail {

/// One argument of a(...) that may be an array.
struct selector {
  subscript basic = ellipsis;
  std::optional<array> picks;

  template <std::convertible_to<subscript> Subscript>
  explicit selector(const Subscript& part) : basic(part) {}
  explicit selector(array indices) : picks(std::move(indices)) {}
};

class selected_elements;

}  // namespace detail

/// What a(mask) and a(indices) return. It reads as a new array, which holds the values as they were when it
/// was made. While it is a temporary, `=` and `+=` write to the selected elements of `a`.
class INGOT_API array::selection {
 public:
  selection(const array& source, std::span<detail::selector> subscripts);
  selection(const selection& other);
  ~selection();

  operator array() const { return values(); }
  operator operand() const { return values(); }

  // These write elements and rebind nothing.
  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)
  void operator=(operand other) &&;
  void operator=(const selection& other) && { std::move(*this) = operand(other.values()); }
  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)
  void operator+=(operand other) &&;
  void operator-=(operand other) &&;
  void operator*=(operand other) &&;
  void operator/=(operand other) &&;
  void operator%=(operand other) &&;
  void operator&=(operand other) &&;
  void operator|=(operand other) &&;
  void operator^=(operand other) &&;
  void operator<<=(operand other) &&;
  void operator>>=(operand other) &&;

  // As array's members.
  const dims& shape() const { return values().shape(); }
  std::int64_t shape(int axis) const { return values().shape(axis); }
  int ndim() const { return values().ndim(); }
  std::int64_t size() const { return values().size(); }
  ingot::dtype dtype() const { return values().dtype(); }
  ingot::device device() const { return values().device(); }
  array astype(ingot::dtype type) const { return values().astype(type); }
  array copy() const { return values().copy(); }
  array to(ingot::device where, const transfer_options& options = {}) const {
    return values().to(where, options);
  }
  template <element T>
  T item() const {
    return values().item<T>();
  }
  template <element T>
  std::vector<T> to_vector() const {
    return values().to_vector<T>();
  }
  /// A plain array, so that a(mask)(0) = x, which would write to a copy, does not compile.
  template <class... Subscripts>
  array operator()(Subscripts&&... subscripts) const {
    return values()(std::forward<Subscripts>(subscripts)...);
  }

 private:
  const array& values() const;

  detail::selected_elements* elements_;
};

template <class... Subscripts>
requires detail::has_index_array<Subscripts...> array::selection array::operator()(
    Subscripts&&... subscripts) const {
  detail::selector list[] = {detail::selector(std::forward<Subscripts>(subscripts))...};
  return {*this, list};
}

}  // namespace ingot
