// libFuzzer's entry points: ingot_fuzz --target=NAME CORPUS [libFuzzer's options]. With no arguments it lists
// the names. libFuzzer leaves alone what starts with two dashes.
#include <filesystem>
#include <iostream>

#include "fuzz/target.hpp"

namespace {

namespace fuzz = ingot_test::fuzz;

bool (*read_input)(std::string_view);

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  const std::vector<std::string> arguments(*words + 1, *words + *count);
  for (const fuzz::target& target : fuzz::all_targets()) {
    if (arguments.size() < 2 || arguments[0] != "--target=" + target.name) continue;
    read_input = target.read;
    if (!std::filesystem::is_directory(arguments[1])) return 0;
    int number = 0;
    for (const std::string& seed : target.seeds())
      fuzz::write_bytes(arguments[1] + "/seed" + std::to_string(++number), seed);
    return 0;
  }
  for (const fuzz::target& target : fuzz::all_targets()) std::cout << target.name << '\n';
  std::exit(arguments.empty() ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  read_input({bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
