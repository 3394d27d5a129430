#include "amg/smoother.hpp"
#include "ingot/error.hpp"
namespace ingot::detail::amg {
[[gnu::weak]] relaxation_ptr make_block_jacobi(const level_matrix&, const amg_options&, int) {
  throw value_error("absent");
}
}  // namespace ingot::detail::amg
