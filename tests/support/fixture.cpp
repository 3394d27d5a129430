#include "support/fixture.hpp"

#include <string_view>

namespace ingot_test {

void device_test::SetUp() {
  if (std::string_view(GetParam()) == "gpu" && ingot::gpu_count() == 0) GTEST_SKIP() << "no GPU";
  scope_.emplace(ingot::device(GetParam()));
}

std::string device_label(const testing::TestParamInfo<const char*>& info) { return info.param; }

}  // namespace ingot_test
