#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

#include "ingot/device.hpp"
#include "ingot/dims.hpp"
#include "ingot/dtype.hpp"
#include "ingot/error.hpp"

namespace ingot::detail {

template <class T>
struct formatter_by_name : fmt::formatter<std::string_view> {
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(to_string(value), context);
  }
};

/// Throws Error with the message "operation: cause".
template <class Error, class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::string_view operation,
                                                 fmt::format_string<Arguments...> cause,
                                                 Arguments&&... arguments) {
  throw Error(fmt::format("{}: {}", operation, fmt::format(cause, std::forward<Arguments>(arguments)...)));
}

}  // namespace ingot::detail

template <>
struct fmt::formatter<ingot::dims> : ingot::detail::formatter_by_name<ingot::dims> {};
template <>
struct fmt::formatter<ingot::dtype> : ingot::detail::formatter_by_name<ingot::dtype> {};
template <>
struct fmt::formatter<ingot::device> : ingot::detail::formatter_by_name<ingot::device> {};

namespace ingot::detail {

inline void require_same_device(std::string_view operation, device a, device b) {
  if (a != b) fail<device_error>(operation, "the arrays are on {} and {}; move one with to()", a, b);
}

}  // namespace ingot::detail
