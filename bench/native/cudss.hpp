#pragma once

#include <cudss.h>

#include <memory>
#include <stdexcept>

#include "bench/harness/large_systems.hpp"

// cuDSS called directly with its defaults, and told the kind of the matrix. Its answer is not refined.
namespace bench {

inline void check(int status) {
  if (status != 0) throw std::runtime_error("cuDSS failed with status " + std::to_string(status));
}

template <class T>
std::shared_ptr<void> upload(const std::vector<T>& values) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, values.size() * sizeof(T)));
  check(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return {memory, cudaFree};
}

/// Each program defines this.
cudssHandle_t new_handle();

inline std::function<void()> prepare(const grid_case& shape) {
  static cudssHandle_t handle = new_handle();
  const grid_system host = make_system(shape);
  cudssMatrixType_t kind = shape.kind == grid_kind::poisson ? CUDSS_MTYPE_SPD : CUDSS_MTYPE_GENERAL;
  if (shape.kind == grid_kind::shifted) kind = CUDSS_MTYPE_SYMMETRIC;
  return [kind, n = host.rows, entries = host.offsets.back(), offsets = upload(host.offsets),
          columns = upload(host.columns), values = upload(host.values), side = upload(host.b),
          solution = upload(host.b)] {
    cudssConfig_t settings = nullptr;
    cudssData_t data = nullptr;
    cudssMatrix_t a = nullptr;
    cudssMatrix_t x = nullptr;
    cudssMatrix_t b = nullptr;
    check(cudssConfigCreate(&settings));
    check(cudssDataCreate(handle, &data));
    check(cudssMatrixCreateCsr(&a, n, n, entries, offsets.get(), nullptr, columns.get(), values.get(),
                               CUDSS_R_32I, CUDSS_R_32I, CUDSS_R_64F, kind, CUDSS_MVIEW_FULL,
                               CUDSS_BASE_ZERO));
    check(cudssMatrixCreateDn(&x, n, 1, n, solution.get(), CUDSS_R_64F, CUDSS_LAYOUT_COL_MAJOR));
    check(cudssMatrixCreateDn(&b, n, 1, n, side.get(), CUDSS_R_64F, CUDSS_LAYOUT_COL_MAJOR));
    for (const int phase : {CUDSS_PHASE_ANALYSIS, CUDSS_PHASE_FACTORIZATION, CUDSS_PHASE_SOLVE}) {
      check(cudssExecute(handle, phase, settings, data, a, x, b));
    }
    check(cudaDeviceSynchronize());
    for (cudssMatrix_t view : {a, x, b}) check(cudssMatrixDestroy(view));
    check(cudssDataDestroy(handle, data));
    check(cudssConfigDestroy(settings));
  };
}

}  // namespace bench
