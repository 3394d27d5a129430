#include "blas/cpu/gemm.hpp"

#include <cblas.h>

namespace ingot::detail {
namespace {

using namespace kernel;

CBLAS_TRANSPOSE order_of(const blas_layout& layout, bool conjugated) {
  if (conjugated) return layout.transposed ? CblasConjTrans : CblasConjNoTrans;
  return layout.transposed ? CblasTrans : CblasNoTrans;
}

/// Real routines take their scalars by value, and complex ones by address.
template <class T>
auto argument(const T& number) {
  if constexpr (kernel::is_complex<T>) {
    return &number;
  } else {
    return number;
  }
}

template <class T, class Routine>
void run(Routine routine, const product_call& call) {
  const blas_layout a = blas_layout_of(call.a, call.m, call.k).value();
  const blas_layout b = blas_layout_of(call.b, call.k, call.n).value();
  const blas_layout c = blas_layout_of(call.c, call.m, call.n).value();
  const T alpha = call.finish.alpha.get<T>();
  const T beta = call.finish.beta.get<T>();
  for (std::int64_t outer = 0; outer < call.batch[0]; ++outer) {
    for (std::int64_t inner = 0; inner < call.batch[1]; ++inner) {
      routine(CblasRowMajor, order_of(a, call.a.conjugated), order_of(b, call.b.conjugated), call.m, call.n,
              call.k, argument(alpha), call.a.item<T>(outer, inner), a.leading, call.b.item<T>(outer, inner),
              b.leading, argument(beta), call.c.item<T>(outer, inner), c.leading);
    }
  }
}

}  // namespace

bool openblas_gemm(const product_call& call) {
  if (!call.finish.is_linear()) return false;
  report_product(call, "OpenBLAS");
  switch (call.input) {
    case float32: run<f32>(cblas_sgemm, call); break;
    case float64: run<f64>(cblas_dgemm, call); break;
    case complex64: run<c64>(cblas_cgemm, call); break;
    default: run<c128>(cblas_zgemm, call);
  }
  return true;
}

}  // namespace ingot::detail
