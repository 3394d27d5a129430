#include "linalg/cuda/cusolver.hpp"

#include "linalg/factor/backend.hpp"
#include "linalg/factor/library_matrices.hpp"

namespace ingot::detail::dense {
namespace {

class by_cusolver final : public factor_backend {
 public:
  void getrf(const array& a, const array& exchanges, const array& info) override {
    cusolver_call call("lu_factor", a.device());
    const library_matrices all("cuSOLVER's getrf", a, info, call.stream());
    auto* const rows = static_cast<std::int64_t*>(address_for_write(exchanges, call.stream()));
    const cudaDataType type = data_type(a.dtype());
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    call.check(cusolverDnXgetrf_bufferSize(call.handle(), call.parameters(), all.rows, all.columns, type,
                                           all[0], all.leading, type, &device_bytes, &host_bytes));
    void* const on_device = call.device_workspace(device_bytes);
    void* const on_host = call.host_workspace(host_bytes);
    for (std::int64_t i = 0; i < all.count; ++i) {
      call.check(cusolverDnXgetrf(call.handle(), call.parameters(), all.rows, all.columns, type, all[i],
                                  all.leading, rows + i * exchanges.shape(1), type, on_device, device_bytes,
                                  on_host, host_bytes, all.info + i));
    }
  }

  void potrf(const array& a, const array& info) override {
    cusolver_call call("cholesky", a.device());
    const library_matrices all("cuSOLVER's potrf", a, info, call.stream());
    const cublasFillMode_t half = all.column_major ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cudaDataType type = data_type(a.dtype());
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    call.check(cusolverDnXpotrf_bufferSize(call.handle(), call.parameters(), half, all.rows, type, all[0],
                                           all.leading, type, &device_bytes, &host_bytes));
    void* const on_device = call.device_workspace(device_bytes);
    void* const on_host = call.host_workspace(host_bytes);
    for (std::int64_t i = 0; i < all.count; ++i) {
      call.check(cusolverDnXpotrf(call.handle(), call.parameters(), half, all.rows, type, all[i], all.leading,
                                  type, on_device, device_bytes, on_host, host_bytes, all.info + i));
    }
  }
};

}  // namespace

factor_backend& cusolver_factors() {
  static by_cusolver library;
  return library;
}

}  // namespace ingot::detail::dense
