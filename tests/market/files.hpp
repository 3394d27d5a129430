#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "../support/system.hpp"

namespace ingot_test {

/// A file with these bytes, removed at the end of the scope.
class text_file {
 public:
  explicit text_file(const std::string& text) { std::ofstream(path(), std::ios::binary) << text; }

  std::string path() const { return folder_.path() / "a.mtx"; }

 private:
  scratch_directory folder_;
};

/// The rows of a tab-separated file, each by the names in its first line.
inline std::vector<std::map<std::string, std::string>> read_table(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string heading;
  std::getline(file, heading);
  std::vector<std::map<std::string, std::string>> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream names(heading);
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string name; names >> name;) cells >> rows.back()[name];
  }
  return rows;
}

}  // namespace ingot_test
