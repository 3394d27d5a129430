#include "fuzz/target.hpp"

#include <fstream>

#include "support/system.hpp"

namespace ingot_test::fuzz {

std::vector<target> all_targets() {
  std::vector<target> all;
  for (const auto& some : {array_targets(), matrix_targets(), image_targets(), text_targets()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

std::string scratch_path(const std::string& name) {
  static const scratch_directory folder;
  return folder.path() / name;
}

void write_bytes(const std::string& path, std::string_view bytes) {
  // Some file systems flush a file that is cut short and written again.
  std::filesystem::remove(path);
  require(static_cast<bool>(std::ofstream(path, std::ios::binary) << bytes << std::flush), "a scratch file");
}

std::string file_of(std::string_view bytes) {
  std::string path = scratch_path("input");
  write_bytes(path, bytes);
  return path;
}

std::string bytes_from(const std::function<void(const std::string&)>& write, const std::string& name) {
  write(scratch_path(name));
  return read_file(scratch_path(name));
}

}  // namespace ingot_test::fuzz
