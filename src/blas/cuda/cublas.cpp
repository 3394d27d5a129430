#include "blas/backend.hpp"
#include "blas/cuda/gemm.hpp"
#include "blas/cuda/routines.hpp"
#include "blas/cuda/status.hpp"

namespace ingot::detail {
namespace {

class cublas final : public blas_backend {
 public:
  std::string describe() const override {
    return fmt::format("cuBLAS {}.{}", CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR);
  }

  void clear_caches() override { clear_gemm_plans(); }

  bool multiplies(dtype input, dtype output) const override {
    return input >= float16 || (input == int8 && output == int32);
  }
  bool gemm(const product_call& call) override { return cublas_gemm(call); }
  int inner_parts(const product_call& call) override { return cublas_inner_parts(call); }
  void run(const routine_call& call) override { cublas_routine(call); }
};

}  // namespace
}  // namespace ingot::detail

INGOT_DEFINE_MODULE(ingot::detail::cublas);
