#include <cusolverDn.h>

#include <memory>
#include <stdexcept>

#include "bench/harness/cases.hpp"
#include "bench/harness/matrices.hpp"

// cuSOLVER called directly. Each call first copies the matrix, which it would destroy, into memory that
// exists.
namespace bench {
namespace {

constexpr std::int64_t order = 16384;

void check(int status) {
  if (status != 0) throw std::runtime_error("cuSOLVER failed with status " + std::to_string(status));
}

std::shared_ptr<void> on_device(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

/// A matrix, and what a routine needs to work on a copy of it.
template <class T, std::int64_t Order = order>
struct problem {
  static constexpr cudaDataType type = sizeof(T) == 8 ? CUDA_R_64F : CUDA_R_32F;
  static constexpr std::size_t bytes = Order * Order * sizeof(T);

  cusolverDnHandle_t handle = nullptr;
  cusolverDnParams_t parameters = nullptr;
  std::shared_ptr<void> original = on_device(bytes);
  std::shared_ptr<void> a = on_device(bytes);
  std::shared_ptr<int> info = std::static_pointer_cast<int>(on_device(sizeof(int)));
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;

  explicit problem(std::int64_t shift) {
    check(cusolverDnCreate(&handle));
    check(cusolverDnCreateParams(&parameters));
    check(cudaMemcpy(original.get(), random_matrix<T>(Order, shift).data(), bytes, cudaMemcpyDefault));
  }

  /// The routine takes its two workspaces.
  figure time(const std::function<void(void*, void*)>& routine) const {
    const std::shared_ptr<void> workspace = on_device(device_bytes);
    std::vector<char> host_workspace(host_bytes);
    return {median_seconds([&] {
      check(cudaMemcpy(a.get(), original.get(), bytes, cudaMemcpyDefault));
      routine(workspace.get(), host_workspace.data());
      int code = 0;
      check(cudaMemcpy(&code, info.get(), sizeof(code), cudaMemcpyDefault));
      check(code);
    })};
  }
};

template <class T>
figure time_solve() {
  problem<T> p(0);
  const auto pivots = std::static_pointer_cast<std::int64_t>(on_device(order * sizeof(std::int64_t)));
  const std::shared_ptr<void> b = on_device(order * sizeof(T));
  check(cusolverDnXgetrf_bufferSize(p.handle, p.parameters, order, order, p.type, p.a.get(), order, p.type,
                                    &p.device_bytes, &p.host_bytes));
  return p.time([&](void* device, void* host) {
    check(cudaMemcpy(b.get(), p.original.get(), order * sizeof(T), cudaMemcpyDefault));
    check(cusolverDnXgetrf(p.handle, p.parameters, order, order, p.type, p.a.get(), order, pivots.get(),
                           p.type, device, p.device_bytes, host, p.host_bytes, p.info.get()));
    check(cusolverDnXgetrs(p.handle, p.parameters, CUBLAS_OP_N, order, 1, p.type, p.a.get(), order,
                           pivots.get(), p.type, b.get(), order, p.info.get()));
  });
}

template <class T>
figure time_cholesky() {
  constexpr cublasFillMode_t half = CUBLAS_FILL_MODE_LOWER;
  problem<T> p(order);
  check(cusolverDnXpotrf_bufferSize(p.handle, p.parameters, half, order, p.type, p.a.get(), order, p.type,
                                    &p.device_bytes, &p.host_bytes));
  return p.time([&](void* device, void* host) {
    check(cusolverDnXpotrf(p.handle, p.parameters, half, order, p.type, p.a.get(), order, p.type, device,
                           p.device_bytes, host, p.host_bytes, p.info.get()));
  });
}

figure time_eigh() {
  constexpr std::int64_t n = 4096;
  problem<double, n> p(0);
  const std::shared_ptr<void> values = on_device(n * sizeof(double));
  const auto call = [&](auto routine, auto... rest) {
    check(routine(p.handle, p.parameters, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, n, p.type,
                  p.a.get(), n, p.type, values.get(), p.type, rest...));
  };
  call(cusolverDnXsyevd_bufferSize, &p.device_bytes, &p.host_bytes);
  return p.time([&](void* device, void* host) {
    call(cusolverDnXsyevd, device, p.device_bytes, host, p.host_bytes, p.info.get());
  });
}

const cases registered{{"L8.eigh", time_eigh},
                       {"L7.float64", time_solve<double>},
                       {"L7.float32", time_solve<float>},
                       {"L8.cholesky", time_cholesky<double>}};

}  // namespace

std::map<std::string, std::string> about() { return {{"version", std::to_string(CUSOLVER_VERSION)}}; }

}  // namespace bench
