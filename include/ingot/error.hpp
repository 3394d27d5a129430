#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "ingot/export.hpp"

namespace ingot {

/// Names each subclass of error, for code that does not catch.
enum class error_code {
  shape,
  index,
  type,
  value,
  size,
  memory,
  device,
  module,
  file,
  singular,
  convergence
};

/// The base of everything Ingot throws. what() reads "operation: cause".
class INGOT_API error : public std::runtime_error {
 public:
  error(error_code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  error_code code() const noexcept { return code_; }

 private:
  error_code code_;
};

template <error_code Code>
class INGOT_API coded_error : public error {
 public:
  explicit coded_error(const std::string& message) : error(Code, message) {}
};

using shape_error = coded_error<error_code::shape>;    ///< Shapes that do not fit the operation.
using index_error = coded_error<error_code::index>;    ///< An index, axis or view out of range.
using type_error = coded_error<error_code::type>;      ///< An element type the operation does not take.
using value_error = coded_error<error_code::value>;    ///< Any other bad argument.
using size_error = coded_error<error_code::size>;      ///< A size past what can be addressed.
using memory_error = coded_error<error_code::memory>;  ///< No memory, even with the caches freed.
using device_error = coded_error<error_code::device>;  ///< A device absent, mixed with another, or failing.
using module_error = coded_error<error_code::module>;  ///< A back end that cannot be loaded.
using file_error = coded_error<error_code::file>;      ///< A file unreadable, unwritable or damaged.

/// A matrix that is singular, or not positive definite where it must be.
using singular_error = coded_error<error_code::singular>;
/// An iteration that did not reach its answer.
using convergence_error = coded_error<error_code::convergence>;

namespace detail {

INGOT_API std::optional<error> run_and_catch(void (*call)(void*), void* context);
[[noreturn]] INGOT_API void rethrow(const error& failure);

struct nothing {};

}  // namespace detail

/// What attempt() returns: a value, or the error that took its place.
template <class T>
class [[nodiscard]] result {
  using stored = std::conditional_t<std::is_void_v<T>, detail::nothing, T>;

 public:
  template <class Function>
  result(std::in_place_t /*tag*/, Function& function) {
    auto call = [&] {
      if constexpr (std::is_void_v<T>) {
        function();
        value_.emplace();
      } else {
        value_.emplace(function());
      }
    };
    error_ = detail::run_and_catch([](void* context) { (*static_cast<decltype(call)*>(context))(); }, &call);
  }

  explicit operator bool() const { return value_.has_value(); }

  /// The value. Throws the held error if there is none.
  const stored& value() const {
    if (!value_) detail::rethrow(*error_);
    return *value_;
  }
  stored& value() { return const_cast<stored&>(std::as_const(*this).value()); }

  /// The error. Call it only when the result is false.
  const ingot::error& error() const { return error_.value(); }

 private:
  std::optional<stored> value_;
  std::optional<ingot::error> error_;
};

/// Calls `function` and catches any ingot::error inside the library, so it works under -fno-exceptions.
template <class Function>
auto attempt(Function function) {
  return result<std::remove_cvref_t<decltype(function())>>(std::in_place, function);
}

}  // namespace ingot
