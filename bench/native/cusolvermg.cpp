// cuSOLVERMg called directly, with its workspace allocated beforehand.
#define DISABLE_CUSOLVERMG_DEPRECATED
#include <cuda_runtime_api.h>
#include <cusolverMg.h>

#include <array>
#include <cmath>
#include <stdexcept>

#include "bench/harness/distributed_sizes.hpp"

namespace bench::spread {
namespace {

constexpr cudaDataType type = CUDA_R_64F;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

void check(int status) {
  if (status != 0) throw std::runtime_error("status " + std::to_string(status));
}

struct parts {
  explicit parts(std::int64_t values) {
    for (void*& part : memory) check(cudaMalloc(&part, 8 * values));
  }
  parts(const parts&) = delete;
  parts& operator=(const parts&) = delete;
  ~parts() {
    for (void* part : memory) cudaFree(part);
  }

  std::array<void*, gpus> memory{};
};

enum class routine : std::uint8_t { lu, cholesky, eigh };

figure time_routine(routine which, int n) {
  std::array<int, gpus> ids{};
  cusolverMgHandle_t handle = nullptr;
  cudaLibMgGrid_t grid = nullptr;
  cudaLibMgMatrixDesc_t square = nullptr;
  cudaLibMgMatrixDesc_t column = nullptr;
  check(cusolverMgCreate(&handle));
  check(cusolverMgDeviceSelect(handle, gpus, ids.data()));
  check(cusolverMgCreateDeviceGrid(&grid, 1, gpus, ids.data(), CUDALIBMG_GRID_MAPPING_COL_MAJOR));
  check(cusolverMgCreateMatrixDesc(&square, n, n, n, block_on_gpus, type, grid));
  check(cusolverMgCreateMatrixDesc(&column, n, 1, n, block_on_gpus, type, grid));
  parts matrix(std::int64_t{n} * n / gpus);
  parts side(std::int64_t{n} * block_on_gpus);
  parts swaps(n);
  void** const a = matrix.memory.data();
  void** const b = side.memory.data();
  auto** const pivots = reinterpret_cast<int**>(swaps.memory.data());
  std::vector<double> values(n);
  std::int64_t sizes[2] = {};
  if (which == routine::lu) {
    check(cusolverMgGetrf_bufferSize(handle, n, n, a, 1, 1, square, pivots, type, sizes));
    check(cusolverMgGetrs_bufferSize(handle, CUBLAS_OP_N, n, 1, a, 1, 1, square, pivots, b, 1, 1, column,
                                     type, sizes + 1));
  } else if (which == routine::cholesky) {
    check(cusolverMgPotrf_bufferSize(handle, lower, n, a, 1, 1, square, type, sizes));
    check(cusolverMgPotrs_bufferSize(handle, lower, n, 1, a, 1, 1, square, b, 1, 1, column, type, sizes + 1));
  } else {
    check(cusolverMgSyevd_bufferSize(handle, CUSOLVER_EIG_MODE_VECTOR, lower, n, a, 1, 1, square,
                                     values.data(), type, type, sizes));
  }
  const std::int64_t size = std::max(sizes[0], sizes[1]);
  parts workspace(size);
  void** const work = workspace.memory.data();

  // Every column is a stretch of this.
  std::vector<double> entries(std::size_t{2} * n);
  for (int i = 0; i < 2 * n; ++i) entries[i] = 1 / (1.0 + std::abs(i - n));
  const parts stretch(std::int64_t{2} * n);
  check(cudaMemcpy(stretch.memory[0], entries.data(), 8 * entries.size(), cudaMemcpyDefault));
  const auto fill = [&](void** to, std::int64_t columns) {
    for (std::int64_t j = 0; j < columns; ++j) {
      const std::int64_t block = j / block_on_gpus;
      check(cudaMemcpyAsync(
          static_cast<double*>(to[block % gpus]) + (block / gpus * block_on_gpus + j % block_on_gpus) * n,
          static_cast<double*>(stretch.memory[0]) + n - j, std::size_t{8} * n, cudaMemcpyDefault));
    }
    check(cudaDeviceSynchronize());
  };
  return median_of_runs([&] {
    fill(a, n);
    fill(b, 1);
    int info = 0;
    return seconds_of([&] {
      if (which == routine::lu) {
        check(cusolverMgGetrf(handle, n, n, a, 1, 1, square, pivots, type, work, size, &info));
        check(cusolverMgGetrs(handle, CUBLAS_OP_N, n, 1, a, 1, 1, square, pivots, b, 1, 1, column, type, work,
                              size, &info));
      } else if (which == routine::cholesky) {
        check(cusolverMgPotrf(handle, lower, n, a, 1, 1, square, type, work, size, &info));
        check(
            cusolverMgPotrs(handle, lower, n, 1, a, 1, 1, square, b, 1, 1, column, type, work, size, &info));
      } else {
        check(cusolverMgSyevd(handle, CUSOLVER_EIG_MODE_VECTOR, lower, n, a, 1, 1, square, values.data(),
                              type, type, work, size, &info));
      }
      check(cudaDeviceSynchronize());
    });
  });
}

const cases on_gpus{
    {"D.gpus.lu", [] { return time_routine(routine::lu, order_on_gpus); }},
    {"D.gpus.cholesky", [] { return time_routine(routine::cholesky, order_on_gpus); }},
    {"D.gpus.eigh", [] { return time_routine(routine::eigh, eigh_on_gpus); }},
};

}  // namespace
}  // namespace bench::spread

std::map<std::string, std::string> bench::about() { return {{"version", std::to_string(CUSOLVER_VERSION)}}; }
