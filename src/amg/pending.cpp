#include "amg/smoother.hpp"
#include "ingot/error.hpp"
namespace ingot::detail::amg {
[[gnu::weak]] transfer classical_transfer(const csr&, const amg_options&, int) {
  throw value_error("absent");
}
[[gnu::weak]] relaxation_ptr make_cf_jacobi(const level_matrix&, const amg_options&, const array&) {
  throw value_error("absent");
}
[[gnu::weak]] relaxation_ptr make_block_jacobi(const level_matrix&, const amg_options&, int) {
  throw value_error("absent");
}
[[gnu::weak]] relaxation_ptr make_gauss_seidel(const level_matrix&, const amg_options&) {
  throw value_error("absent");
}
}  // namespace ingot::detail::amg
