#pragma once

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

namespace example {

using paths = std::vector<std::string>;

/// What every example's main() does. `body` gets the arguments, and says whether its checks passed.
inline int run(int argc, char** argv, const char* help, bool (*body)(const paths&)) {
  const paths arguments(argv + 1, argv + argc);
  if (std::ranges::any_of(arguments, [](const std::string& text) { return text.starts_with('-'); })) {
    std::printf("%s\nINGOT_DEVICE=cpu or gpu chooses the device. The status is 0 if the checks pass.\n",
                help);
    return arguments[0] == "--help" || arguments[0] == "-h" ? 0 : 2;
  }
  try {
    const bool passed = body(arguments);
    std::puts(passed ? "The checks passed." : "The checks FAILED.");
    return passed ? 0 : 1;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}

}  // namespace example
