#include "bench/native/cudss.hpp"

namespace bench {

const all_large_cases registered(prepare);

cudssHandle_t new_handle() {
  cudssHandle_t handle = nullptr;
  check(cudssCreate(&handle));

  return handle;
}

std::map<std::string, std::string> about() { return {{"version", std::to_string(CUDSS_VERSION)}}; }

}  // namespace bench
