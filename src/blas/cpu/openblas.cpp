#include <cblas.h>

#include <complex>

#include "blas/backend.hpp"

namespace ingot::detail {
namespace {

CBLAS_TRANSPOSE order_of(const gemm_operand& x) { return x.transposed ? CblasTrans : CblasNoTrans; }

/// Real routines take their scalars by value, and complex ones by address.
template <class T, class Routine, class Scalar>
void run(Routine routine, Scalar one, Scalar zero, const gemm_call& call) {
  for (std::int64_t item = 0; item < call.batch; ++item) {
    routine(CblasRowMajor, order_of(call.a), order_of(call.b), call.m, call.n, call.k, one,
            static_cast<const T*>(call.a.first) + item * call.a.batch_stride, call.a.leading,
            static_cast<const T*>(call.b.first) + item * call.b.batch_stride, call.b.leading, zero,
            static_cast<T*>(call.c) + item * call.m * call.n, call.n);
  }
}

template <class T, class Routine>
void run_complex(Routine routine, const gemm_call& call) {
  const std::complex<T> one = 1;
  const std::complex<T> zero = 0;
  run<std::complex<T>>(routine, &one, &zero, call);
}

class openblas final : public blas_backend {
 public:
  std::string describe() const override { return openblas_get_config(); }

  void gemm(queue& /*stream*/, const gemm_call& call) override {
    switch (call.type) {
      case float32: return run<float>(cblas_sgemm, 1.0F, 0.0F, call);
      case float64: return run<double>(cblas_dgemm, 1.0, 0.0, call);
      case complex64: return run_complex<float>(cblas_cgemm, call);
      default: return run_complex<double>(cblas_zgemm, call);
    }
  }
};

}  // namespace
}  // namespace ingot::detail

INGOT_DEFINE_MODULE(ingot::detail::openblas);
