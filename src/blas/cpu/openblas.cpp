#include <cblas.h>

#include "blas/backend.hpp"
#include "blas/cpu/gemm.hpp"
#include "blas/cpu/openblas_threads.hpp"
#include "blas/cpu/routines.hpp"

namespace ingot::detail {
namespace {

class openblas final : public cpu_blas_backend {
 public:
  std::string describe() const override { return openblas_get_config(); }

  bool multiplies(dtype input, dtype /*output*/) const override { return input >= float32; }
  bool gemm(const product_call& call) override { return openblas_gemm(call), true; }
  void run(const routine_call& call) override { openblas_routine(call); }
  void run_pieces(std::int64_t count, std::int64_t grain, void (*piece)(const void*, std::int64_t),
                  const void* context) override {
    for_openblas_pieces(count, grain, [&](std::int64_t i) { piece(context, i); });
  }
};

}  // namespace
}  // namespace ingot::detail

INGOT_DEFINE_MODULE(ingot::detail::openblas);
