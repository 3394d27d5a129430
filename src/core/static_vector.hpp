#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>

namespace ingot::detail {

/// A vector of plain values with its room inside it, left unwritten until used, so it costs nothing to make.
template <class T, int Capacity>
class static_vector {
  static_assert(std::is_trivially_copyable_v<T> && std::is_trivially_destructible_v<T>);

 public:
  static_vector() {}  // NOLINT(modernize-use-equals-default): the default would let {} zero the storage.
  static_vector(const static_vector&) = delete;
  static_vector& operator=(const static_vector&) = delete;
  ~static_vector() = default;

  /// Appends an element for the caller to fill.
  T& grow() {
    if (size_ == Capacity) throw std::length_error("ingot: an internal table is full");
    return items_[size_++];
  }
  /// Returns the new element's position.
  int push_back(const T& item) {
    grow() = item;
    return size_ - 1;
  }
  void pop_back() { --size_; }
  void clear() { size_ = 0; }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == Capacity; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  T& operator[](int i) { return items_[i]; }
  const T& operator[](int i) const { return items_[i]; }
  T& back() { return items_[size_ - 1]; }
  const T& back() const { return items_[size_ - 1]; }

 private:
  int size_ = 0;
  union {
    T items_[Capacity];
  };
};

}  // namespace ingot::detail
