#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>
#include <vector>

#include "ingot/export.hpp"

namespace ingot {

inline constexpr int max_rank = 32;

/// A shape, strides or a list of axes: up to max_rank integers, on the heap only past six.
class INGOT_API dims {
 public:
  using value_type = std::int64_t;
  using const_iterator = const std::int64_t*;

  dims() = default;

  template <class... Integers>
  requires(sizeof...(Integers) > 0 && (std::is_integral_v<Integers> && ...)) dims(Integers... values) {
    (push_back(static_cast<std::int64_t>(values)), ...);
  }

  template <class Integer>
  requires std::is_integral_v<Integer> dims(const std::vector<Integer>& values) {
    for (const Integer value : values) push_back(static_cast<std::int64_t>(value));
  }

  dims(const std::int64_t* first, const std::int64_t* last) {
    for (; first != last; ++first) push_back(*first);
  }

  dims(const dims& other) : local_(other.local_), size_(other.size_) {
    if (other.spill_ != nullptr) *this = other;
  }
  dims(dims&& other) noexcept { *this = static_cast<dims&&>(other); }
  ~dims() { delete[] spill_; }

  dims& operator=(const dims& other) {
    if (this == &other) return *this;
    if (spill_ == nullptr && other.spill_ == nullptr) {
      local_ = other.local_;
      size_ = other.size_;
    } else {
      size_ = 0;
      for (const std::int64_t value : other) push_back(value);
    }
    return *this;
  }

  dims& operator=(dims&& other) noexcept {
    if (this == &other) return *this;
    delete[] spill_;
    local_ = other.local_;
    size_ = other.size_;
    spill_ = other.spill_;
    other.size_ = 0;
    other.spill_ = nullptr;
    return *this;
  }

  static dims filled(int count, std::int64_t value) {
    dims result;
    for (int i = 0; i < count; ++i) result.push_back(value);
    return result;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::int64_t* begin() { return spill_ != nullptr ? spill_ : local_.values; }
  std::int64_t* end() { return begin() + size_; }
  const std::int64_t* begin() const { return spill_ != nullptr ? spill_ : local_.values; }
  const std::int64_t* end() const { return begin() + size_; }
  std::int64_t& operator[](std::int64_t i) { return begin()[i]; }
  std::int64_t operator[](std::int64_t i) const { return begin()[i]; }
  std::int64_t& back() { return end()[-1]; }
  std::int64_t back() const { return end()[-1]; }

  /// Throws shape_error past max_rank entries.
  void push_back(std::int64_t value) {
    if (size_ >= local_capacity) make_room();
    begin()[size_++] = value;
  }
  void insert(int position, std::int64_t value);
  void erase(int position);

  friend bool operator==(const dims& a, const dims& b) {
    if (a.size_ != b.size_) return false;
    const std::int64_t* other = b.begin();
    for (const std::int64_t value : a) {
      if (value != *other++) return false;
    }
    return true;
  }

 private:
  static constexpr int local_capacity = 6;
  struct local_values {
    std::int64_t values[local_capacity];
  };

  void make_room();

  local_values local_{};
  std::int64_t* spill_ = nullptr;
  int size_ = 0;
};

/// One axis, several, or by default all of them. Negative axes count from the end.
class axes {
 public:
  axes() = default;
  axes(dims list) : list_(static_cast<dims&&>(list)), all_(false) {}

  template <class... Integers>
  requires(sizeof...(Integers) > 0 && (std::is_integral_v<Integers> && ...)) axes(Integers... list)
      : list_(list...), all_(false) {}

  bool all() const { return all_; }
  const dims& list() const { return list_; }

 private:
  dims list_;
  bool all_ = true;
};

/// As Python writes a tuple: "(2, 3)", "(4,)", "()".
INGOT_API std::string to_string(const dims& values);
INGOT_API std::ostream& operator<<(std::ostream& out, const dims& values);

}  // namespace ingot
