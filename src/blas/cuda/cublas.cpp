#include <cublas_v2.h>

#include <complex>
#include <mutex>
#include <unordered_map>

#include "blas/backend.hpp"
#include "core/cuda/check.hpp"
#include "core/pool.hpp"

namespace ingot::detail {
namespace {

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) fail<memory_error>("matmul", "the GPU is out of memory");
  fail<device_error>("matmul", "cuBLAS failed: {}", cublasGetStatusString(status));
}

cublasOperation_t order_of(const gemm_operand& x) { return x.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

cudaDataType data_type(dtype type) {
  if (is_complex(type)) return type == complex64 ? CUDA_C_32F : CUDA_C_64F;
  return type == float32 ? CUDA_R_32F : CUDA_R_64F;
}

/// cuBLAS is column-major, so it is asked for the transpose: c' = b' a'.
template <class Real>
void run(cublasHandle_t handle, cublasComputeType_t precision, const gemm_call& call) {
  // A real routine reads the real part alone.
  alignas(16) const std::complex<Real> one = 1;
  alignas(16) const std::complex<Real> zero = 0;
  const cudaDataType type = data_type(call.type);
  check(cublasGemmStridedBatchedEx_64(
      handle, order_of(call.b), order_of(call.a), call.n, call.m, call.k, &one, call.b.first, type,
      call.b.leading, call.b.batch_stride, call.a.first, type, call.a.leading, call.a.batch_stride, &zero,
      call.c, type, call.n, call.m * call.n, call.batch, precision, CUBLAS_GEMM_DEFAULT));
}

class cublas final : public blas_backend {
 public:
  std::string describe() const override {
    return fmt::format("cuBLAS {}.{}", CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR);
  }

  void gemm(queue& stream, const gemm_call& call) override {
    const current_gpu guard(stream.where);
    context& state = context_of(stream);
    const std::lock_guard lock(state.mutex);
    if (state.handle == nullptr) {
      retry_if_out_of_memory(stream.where, [&] { check(cublasCreate(&state.handle)); });
    }
    check(cublasSetStream(state.handle, stream.native));
    if (real_type(call.type) == float32) return run<float>(state.handle, CUBLAS_COMPUTE_32F, call);
    run<double>(state.handle, CUBLAS_COMPUTE_64F, call);
  }

 private:
  /// A handle for each stream, so that no two streams share a workspace.
  struct context {
    std::mutex mutex;
    cublasHandle_t handle = nullptr;
  };

  context& context_of(const queue& stream) {
    const std::lock_guard lock(mutex_);
    return contexts_[&stream];
  }

  std::mutex mutex_;
  std::unordered_map<const queue*, context> contexts_;
};

}  // namespace
}  // namespace ingot::detail

INGOT_DEFINE_MODULE(ingot::detail::cublas);
