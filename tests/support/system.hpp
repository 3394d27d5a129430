#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ingot_test {

/// A new, empty directory, removed with its contents at the end of the scope.
class scratch_directory {
 public:
  scratch_directory();
  scratch_directory(const scratch_directory&) = delete;
  scratch_directory& operator=(const scratch_directory&) = delete;
  ~scratch_directory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// A file under INGOT_TEST_DATA. With that unset there is none, and the test should skip.
std::optional<std::filesystem::path> test_data(const std::filesystem::path& name);

std::string read_file(const std::filesystem::path& path);

struct program_result {
  /// The exit status, or 128 plus the signal that ended it.
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a program that lies beside the test binary, with "NAME=value" settings added to its environment.
program_result run_program(const std::string& name, const std::vector<std::string>& arguments,
                           const std::vector<std::string>& settings = {});

/// Runs a scenario of support/probe.cpp on the default device, unless the settings name another.
program_result run_probe(const std::string& scenario, std::vector<std::string> settings = {});

}  // namespace ingot_test
