#include <cutlass/version.h>

#include "blas/hopper/backend.hpp"
#include "blas/hopper/launch.hpp"
#include "core/cuda/check.hpp"

namespace ingot::detail {
namespace {

class hopper final : public hopper_backend {
 public:
  std::string describe() const override { return fmt::format("CUTLASS {}.{}", CUTLASS_MAJOR, CUTLASS_MINOR); }

  bool runs_on(device gpu) override {
    int major = 0;
    check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu.index()), "matmul");
    return major == 9;
  }

  void multiply(queue& stream, const kernel::hopper::split_product& work, int multiprocessors) override {
    launch(stream, work, multiprocessors);
  }
  void multiply(queue& stream, const kernel::hopper::fused_product& work, int multiprocessors) override {
    launch(stream, work, multiprocessors);
  }

 private:
  static void launch(queue& stream, const auto& work, int multiprocessors) {
    const current_gpu guard(stream.where);
    check(kernel::hopper::launch(work, multiprocessors, stream.native), "matmul");
  }
};

}  // namespace
}  // namespace ingot::detail

INGOT_DEFINE_MODULE(ingot::detail::hopper);
