#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "ingot/device.hpp"

namespace ingot_test {

/// Runs a test with the default device set to its parameter, "cpu" or "gpu". With no GPU the second skips.
class device_test : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;

  static bool on_gpu() { return ingot::default_device().is_gpu(); }

 private:
  std::optional<ingot::device_scope> scope_;
};

std::string device_label(const testing::TestParamInfo<const char*>& info);

}  // namespace ingot_test

#define INGOT_SUITE_ON(Suite, ...)                   \
  class Suite : public ::ingot_test::device_test {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(__VA_ARGS__), ::ingot_test::device_label)

/// Declares a suite whose TEST_P cases run as Suite.Case/cpu and Suite.Case/gpu.
#define DEVICE_SUITE(Suite) INGOT_SUITE_ON(Suite, "cpu", "gpu")
/// The same, for what has no meaning on the CPU alone.
#define GPU_SUITE(Suite) INGOT_SUITE_ON(Suite, "gpu")
