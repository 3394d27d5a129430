#pragma once

#include <fstream>
#include <string>

#include "support/system.hpp"

namespace ingot_test {

/// A path in a new, empty directory.
struct scratch_file {
  scratch_directory folder;
  std::string path = folder.path() / "x.npy";

  /// Replaces the content, and returns the path.
  const std::string& holding(const std::string& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }
};

}  // namespace ingot_test
