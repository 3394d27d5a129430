#include "bench/native/cudss.hpp"

namespace bench {

const all_large_cases registered(prepare);

cudssHandle_t new_handle() {
  cudssHandle_t handle = nullptr;
  check(cudssCreate(&handle));
  // It lies beside cuDSS, whose run path finds it.
  check(cudssSetThreadingLayer(handle, "libcudss_mtlayer_gomp.so.0"));
  return handle;
}

std::map<std::string, std::string> about() { return {{"version", std::to_string(CUDSS_VERSION)}}; }

}  // namespace bench
