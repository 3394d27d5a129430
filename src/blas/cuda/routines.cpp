#include "blas/cuda/routines.hpp"

#include <array>
#include <mutex>

#include "blas/cuda/status.hpp"
#include "core/immortal.hpp"
#include "core/pool.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail {
namespace {

using namespace kernel;

/// What NVIDIA recommends for Hopper.
constexpr std::int64_t workspace_bytes = 32 << 20;

/// A real type's Hermitian routines are its symmetric ones.
template <class T>
struct cublas_routines;
#define INGOT_CUBLAS(T, Element, Real, prefix, he)            \
  template <>                                                 \
  struct cublas_routines<T> {                                 \
    using element = Element;                                  \
    using real = Real;                                        \
    static constexpr auto symv = cublas##prefix##symv_v2;     \
    static constexpr auto hemv = cublas##prefix##he##mv_v2;   \
    static constexpr auto symm = cublas##prefix##symm_v2;     \
    static constexpr auto hemm = cublas##prefix##he##mm_v2;   \
    static constexpr auto syrk = cublas##prefix##syrk_v2;     \
    static constexpr auto herk = cublas##prefix##he##rk_v2;   \
    static constexpr auto syr2k = cublas##prefix##syr2k_v2;   \
    static constexpr auto her2k = cublas##prefix##he##r2k_v2; \
    static constexpr auto trmv = cublas##prefix##trmv_v2;     \
    static constexpr auto trsv = cublas##prefix##trsv_v2;     \
    static constexpr auto trmm = cublas##prefix##trmm_v2;     \
    static constexpr auto trsm = cublas##prefix##trsm_v2;     \
  };
INGOT_CUBLAS(f32, float, float, S, sy)
INGOT_CUBLAS(f64, double, double, D, sy)
INGOT_CUBLAS(c64, cuComplex, float, C, he)
INGOT_CUBLAS(c128, cuDoubleComplex, double, Z, he)

template <class Library>
cublasStatus_t run(cublasHandle_t handle, const routine_call& call) {
  using T = typename Library::element;
  using real = typename Library::real;
  const cublasSideMode_t side = call.left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
  const cublasFillMode_t half = call.lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
  const cublasDiagType_t diagonal = call.unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  const cublasOperation_t turned = call.conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
  const cublasOperation_t of_a = call.transposed ? turned : CUBLAS_OP_N;
  const T alpha = call.alpha.get<T>();
  const T beta = call.beta.get<T>();
  const real real_alpha = call.alpha.get<real>();
  const real real_beta = call.beta.get<real>();
  const T* a = static_cast<const T*>(call.a.first);
  const T* b = static_cast<const T*>(call.b.first);
  T* c = static_cast<T*>(call.c.first);
  const int lda = call.a.leading;
  const int ldb = call.b.leading;
  const int ldc = call.c.leading;

  switch (call.kind) {
    case routine::symv:
      return (call.hermitian ? Library::hemv : Library::symv)(handle, half, call.m, &alpha, a, lda, b, ldb,
                                                              &beta, c, ldc);
    case routine::symm:
      return (call.hermitian ? Library::hemm : Library::symm)(handle, side, half, call.m, call.n, &alpha, a,
                                                              lda, b, ldb, &beta, c, ldc);
    case routine::syrk:
      if (call.hermitian)
        return Library::herk(handle, half, of_a, call.n, call.k, &real_alpha, a, lda, &real_beta, c, ldc);
      return Library::syrk(handle, half, of_a, call.n, call.k, &alpha, a, lda, &beta, c, ldc);
    case routine::syr2k:
      if (call.hermitian)
        return Library::her2k(handle, half, of_a, call.n, call.k, &alpha, a, lda, b, ldb, &real_beta, c, ldc);
      return Library::syr2k(handle, half, of_a, call.n, call.k, &alpha, a, lda, b, ldb, &beta, c, ldc);
    case routine::trmv: return Library::trmv(handle, half, of_a, diagonal, call.m, a, lda, c, ldc);
    case routine::trsv: return Library::trsv(handle, half, of_a, diagonal, call.m, a, lda, c, ldc);
    case routine::trmm:
      return Library::trmm(handle, side, half, of_a, diagonal, call.m, call.n, &alpha, a, lda, b, ldb, c,
                           ldc);
    case routine::trsm:
      return Library::trsm(handle, side, half, of_a, diagonal, call.m, call.n, &alpha, a, lda, c, ldc);
  }
  return CUBLAS_STATUS_INVALID_VALUE;
}

/// A GPU's streams share one handle, since each call brings its own workspace.
struct shared_handle {
  std::mutex mutex;
  cublasHandle_t handle = nullptr;
};

}  // namespace

void cublas_routine(const routine_call& call) {
  queue& stream = *call.stream;
  const array workspace = empty({workspace_bytes}, uint8, stream.where);
  void* scratch = address_for_write(workspace, stream);
  const current_gpu guard(stream.where);
  shared_handle& own = immortal<std::array<shared_handle, max_gpus>>()[stream.where.index()];
  const std::lock_guard lock(own.mutex);
  if (own.handle == nullptr)
    retry_if_out_of_memory(stream.where, [&] { check(cublasCreate(&own.handle), call.operation); });
  check(cublasSetStream(own.handle, stream.native), call.operation);
  check(cublasSetWorkspace(own.handle, scratch, workspace_bytes), call.operation);
  visit_blas_type(call.type,
                  [&]<class T>() { check(run<cublas_routines<T>>(own.handle, call), call.operation); });
}

}  // namespace ingot::detail
