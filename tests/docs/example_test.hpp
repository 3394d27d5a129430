#pragma once

#include <filesystem>

#include "support/test.hpp"

namespace ingot_test {

/// Runs an example of the manual in an empty folder, so that it may write files.
class Manual : public device_test {
 protected:
  Manual() { std::filesystem::current_path(folder_.path()); }
  ~Manual() override {
    std::error_code ignored;
    std::filesystem::current_path(previous_, ignored);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  scratch_directory folder_;
};

}  // namespace ingot_test
