#include <cuda_runtime_api.h>
#include <curand.h>

#include <algorithm>
#include <stdexcept>

#include "bench/harness/cases.hpp"

// cuRAND called directly, into memory that exists.
namespace bench {
namespace {

void check(int status) {
  if (status != 0) throw std::runtime_error("CUDA or cuRAND failed with status " + std::to_string(status));
}

double seconds_for_normals(curandRngType_t type, std::size_t count) {
  void* values = nullptr;
  curandGenerator_t generator = nullptr;
  check(cudaMalloc(&values, count * sizeof(float)));
  check(curandCreateGenerator(&generator, type));
  const double seconds = median_seconds([&] {
    check(curandGenerateNormal(generator, static_cast<float*>(values), count, 0, 1));
    check(cudaDeviceSynchronize());
  });
  check(curandDestroyGenerator(generator));
  check(cudaFree(values));
  return seconds;
}

/// The quicker of its default engine and its Philox.
figure normals() {
  return {std::min(seconds_for_normals(CURAND_RNG_PSEUDO_XORWOW, 1 << 27),
                   seconds_for_normals(CURAND_RNG_PSEUDO_PHILOX4_32_10, 1 << 27))};
}

const cases curand{{"A6", normals}};

}  // namespace

std::map<std::string, std::string> about() { return {{"version", std::to_string(CURAND_VERSION)}}; }

}  // namespace bench
