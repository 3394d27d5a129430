#include "linalg/cuda/cusolver.hpp"

#include "core/immortal.hpp"
#include "fusion/evaluate.hpp"
#include "linalg/qr/backend.hpp"

namespace ingot::detail::dense {
namespace {

class cusolver_qr final : public qr_backend {
 public:
  void factor(const array& a, const array& taus) override {
    cusolver_call call("qr", a.device());
    auto* const matrices = static_cast<std::byte*>(address_for_write(a, call.stream()));
    auto* const factors = static_cast<std::byte*>(address_for_write(taus, call.stream()));
    const cudaDataType type = data_type(a.dtype());
    const std::int64_t m = a.shape(1);
    const std::int64_t n = a.shape(2);
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    call.check(cusolverDnXgeqrf_bufferSize(call.handle(), call.parameters(), m, n, type, matrices, m, type,
                                           factors, type, &device_bytes, &host_bytes));
    void* const on_device = call.device_workspace(device_bytes);
    void* const on_host = call.host_workspace(host_bytes);
    auto* const info = static_cast<int*>(call.device_workspace(sizeof(int)));
    for (std::int64_t i = 0; i < a.shape(0); ++i) {
      const std::int64_t bytes = i * itemsize(a.dtype());
      call.check(cusolverDnXgeqrf(call.handle(), call.parameters(), m, n, type, matrices + bytes * m * n, m,
                                  type, factors + bytes * std::min(m, n), type, on_device, device_bytes,
                                  on_host, host_bytes, info));
    }
  }
};

}  // namespace

qr_backend& qr_library() { return immortal<cusolver_qr>(); }

}  // namespace ingot::detail::dense
