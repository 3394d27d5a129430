#include <cuda_runtime_api.h>

#include <stdexcept>

#include "bench/harness/cases.hpp"

// CUDA called directly.
namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// The floor under any library's call: launching a kernel that does nothing.
figure bare_launch() {
  constexpr int batch = 500;
  constexpr const char* ptx =
      ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry nothing()\n{\nret;\n}\n";
  cudaStream_t stream = nullptr;
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  check(cudaLibraryGetKernel(&kernel, library, "nothing"));
  const double seconds = median_seconds([&] {
    for (int i = 0; i < batch; ++i) check(cudaLaunchKernel(kernel, dim3(4), dim3(256), nullptr, 0, stream));
    check(cudaStreamSynchronize(stream));
  });
  check(cudaLibraryUnload(library));
  check(cudaStreamDestroy(stream));
  return {seconds / batch};
}

const cases cuda{{"F3.floor", bare_launch}};

}  // namespace

std::map<std::string, std::string> about() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  return {{"version", std::to_string(CUDART_VERSION)}, {"driver", std::to_string(driver)}};
}

}  // namespace bench
