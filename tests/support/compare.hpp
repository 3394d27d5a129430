#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "ingot/error.hpp"
#include "support/host_array.hpp"

namespace ingot_test {

/// How far a floating-point result may be from the reference. Integers and booleans are always exact.
struct tolerance {
  /// In the result type's epsilon, relative to the expected magnitude. At 0, rounding must be correct.
  double epsilons = 0;
  /// Magnitudes below this count as this, for results that come from cancellation.
  double floor = 0;
  /// Whether a real zero must have the expected sign.
  bool signed_zeros = false;
};

/// The same type, shape and values. NaN matches NaN.
testing::AssertionResult matches(const host_array& actual, const host_array& expected, tolerance within = {});
testing::AssertionResult matches(const ig::array& actual, const host_array& expected, tolerance within = {});
testing::AssertionResult matches(const ig::array& actual, const ig::array& expected, tolerance within = {});

/// These values in row-major order, whatever the type and shape.
testing::AssertionResult holds(const ig::array& actual, const numbers& values, tolerance within = {});
/// These values in this shape, whatever the type.
testing::AssertionResult has(const ig::array& actual, const ig::dims& shape, const numbers& values);

/// The call throws an ingot::error of this code, which reads "operation: cause" and holds `mention`.
testing::AssertionResult fails(ig::error_code code, std::string_view mention,
                               const std::function<void()>& call);

}  // namespace ingot_test

/// EXPECT_FAILS(shape, "(2, 3)", a + b)
#define EXPECT_FAILS(code, mention, ...) \
  EXPECT_TRUE(                           \
      ::ingot_test::fails(::ingot::error_code::code, mention, [&] { static_cast<void>(__VA_ARGS__); }))
