#include "linalg/kernel/factor_growth.hpp"
#include "linalg/kernel/factor_ldl_panel.hpp"
#include "linalg/kernel/factor_lu_panel.hpp"
#include "linalg/kernel/factor_pivots.hpp"
#include "linalg/kernel/factor_staircase.hpp"
#include "parallel/step.hpp"
#include "support/test.hpp"

// NVRTC needs no GPU, so any machine with the toolkit checks that the factorisations' kernels compile.
namespace ingot_test {
namespace {

namespace detail = ig::detail;
using namespace ig::kernel;
using namespace ig::kernel::dense;

template <class... Kernels>
void expect_all_compile() {
  auto& backend = detail::load<detail::fusion_backend>(detail::module_id::fusion_cuda);
  for (const std::string& entry : {detail::entry_point_of<Kernels>()...})
    EXPECT_TRUE(backend.compile({"#include \"parallel/kernel/loop.hpp\"", entry}, 90).starts_with("\177ELF"));
}

TEST(FactorSource, Compiles) {
  if (detail::try_load_module(detail::module_id::fusion_cuda) == nullptr)
    GTEST_SKIP() << "the fusion-cuda module is not built";
  expect_all_compile<lu_panel<f32>, ldl_panel<c128>, loop<order_of_exchanges<i64>>, loop<growth_check<c64>>,
                     loop<product_of_terms<c64, f32>>, loop<tridiagonal_sweep<f32>>,
                     loop<staircase_level<f32, true>>, loop<staircase_level<c64, false>>>();
}

}  // namespace
}  // namespace ingot_test
