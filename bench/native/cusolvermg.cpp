// cuSOLVERMg called directly, with its workspace allocated beforehand.
#define DISABLE_CUSOLVERMG_DEPRECATED
#include <cuda_runtime_api.h>
#include <cusolverMg.h>

#include <array>
#include <cmath>
#include <stdexcept>

#include "bench/harness/distributed_sizes.hpp"
#include "core/cuda/data_type.hpp"

namespace bench::spread {
namespace {

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

void check(int status) {
  if (status != 0) throw std::runtime_error("status " + std::to_string(status));
}

struct parts {
  explicit parts(std::size_t bytes) {
    for (void*& part : memory) check(cudaMalloc(&part, bytes));
  }
  parts(const parts&) = delete;
  parts& operator=(const parts&) = delete;
  ~parts() {
    for (void* part : memory) cudaFree(part);
  }

  std::array<void*, gpus> memory{};
};

template <class T>
figure time_routine(const dense_case& problem) {
  using real = decltype(std::abs(T()));
  const cudaDataType type = ingot::detail::data_type(ingot::dtype_of<T>);
  const cudaDataType real_type = ingot::detail::data_type(ingot::dtype_of<real>);
  const int n = problem.order;
  const int tile = problem.block;
  const std::size_t column_bytes = sizeof(T) * n;
  std::array<int, gpus> ids{};
  cusolverMgHandle_t handle = nullptr;
  cudaLibMgGrid_t grid = nullptr;
  cudaLibMgMatrixDesc_t square = nullptr;
  cudaLibMgMatrixDesc_t column = nullptr;
  check(cusolverMgCreate(&handle));
  check(cusolverMgDeviceSelect(handle, gpus, ids.data()));
  check(cusolverMgCreateDeviceGrid(&grid, 1, gpus, ids.data(), CUDALIBMG_GRID_MAPPING_COL_MAJOR));
  check(cusolverMgCreateMatrixDesc(&square, n, n, n, tile, type, grid));
  check(cusolverMgCreateMatrixDesc(&column, n, 1, n, tile, type, grid));
  parts matrix(column_bytes * (n / gpus + tile));
  parts side(column_bytes * tile);
  parts swaps(sizeof(int) * n);
  void** const a = matrix.memory.data();
  void** const b = side.memory.data();
  auto** const pivots = reinterpret_cast<int**>(swaps.memory.data());
  std::vector<real> values(n);
  std::int64_t sizes[2] = {};
  if (problem.routine == "lu") {
    check(cusolverMgGetrf_bufferSize(handle, n, n, a, 1, 1, square, pivots, type, sizes));
    check(cusolverMgGetrs_bufferSize(handle, CUBLAS_OP_N, n, 1, a, 1, 1, square, pivots, b, 1, 1, column,
                                     type, sizes + 1));
  } else if (problem.routine == "cholesky") {
    check(cusolverMgPotrf_bufferSize(handle, lower, n, a, 1, 1, square, type, sizes));
    check(cusolverMgPotrs_bufferSize(handle, lower, n, 1, a, 1, 1, square, b, 1, 1, column, type, sizes + 1));
  } else {
    check(cusolverMgSyevd_bufferSize(handle, CUSOLVER_EIG_MODE_VECTOR, lower, n, a, 1, 1, square,
                                     values.data(), real_type, type, sizes));
  }
  const std::int64_t size = std::max(sizes[0], sizes[1]);
  parts workspace(sizeof(T) * size);
  void** const work = workspace.memory.data();

  // Every column is a stretch of this.
  std::vector<T> entries(std::size_t{2} * n);
  for (int i = 0; i < 2 * n; ++i) entries[i] = 1 / static_cast<real>(1 + std::abs(i - n));
  const parts stretch(2 * column_bytes);
  check(cudaMemcpy(stretch.memory[0], entries.data(), 2 * column_bytes, cudaMemcpyDefault));
  const auto fill = [&](void** to, std::int64_t columns) {
    for (std::int64_t j = 0; j < columns; ++j) {
      const std::int64_t block = j / tile;
      check(cudaMemcpyAsync(static_cast<T*>(to[block % gpus]) + (block / gpus * tile + j % tile) * n,
                            static_cast<T*>(stretch.memory[0]) + n - j, column_bytes, cudaMemcpyDefault));
    }
    check(cudaDeviceSynchronize());
  };
  return median_of_runs([&] {
    fill(a, n);
    fill(b, 1);
    int info = 0;
    return seconds_of([&] {
      if (problem.routine == "lu") {
        check(cusolverMgGetrf(handle, n, n, a, 1, 1, square, pivots, type, work, size, &info));
        check(cusolverMgGetrs(handle, CUBLAS_OP_N, n, 1, a, 1, 1, square, pivots, b, 1, 1, column, type, work,
                              size, &info));
      } else if (problem.routine == "cholesky") {
        check(cusolverMgPotrf(handle, lower, n, a, 1, 1, square, type, work, size, &info));
        check(
            cusolverMgPotrs(handle, lower, n, 1, a, 1, 1, square, b, 1, 1, column, type, work, size, &info));
      } else {
        check(cusolverMgSyevd(handle, CUSOLVER_EIG_MODE_VECTOR, lower, n, a, 1, 1, square, values.data(),
                              real_type, type, work, size, &info));
      }
      check(cudaDeviceSynchronize());
    });
  });
}

const case_family on_gpus("spread.gpus.", [](const std::string& name) {
  const dense_case problem(name);
  return in_type_of(problem, [&]<class T>(T) { return time_routine<T>(problem); });
});

}  // namespace
}  // namespace bench::spread

std::map<std::string, std::string> bench::about() { return {{"version", std::to_string(CUSOLVER_VERSION)}}; }
