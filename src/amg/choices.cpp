#include "amg/hierarchy.hpp"

namespace ingot::detail::amg {

bool is_classical(ingot::sparse::coarsening method) {
  using enum ingot::sparse::coarsening;
  return method != smoothed_aggregation && method != aggregation;
}

relaxation_ptr make_smoother(const level_matrix& level, const transfer& made, int block_size,
                             const amg_options& options) {
  using enum ingot::sparse::smoother;
  switch (options.smoother) {
    case chebyshev: return make_chebyshev(level, options);
    case polynomial: return make_polynomial(level, options);
    case jacobi:
    case l1_jacobi: return make_jacobi(level, options);
    case block_jacobi: return make_block_jacobi(level, options, block_size);
    case cf_jacobi: return make_cf_jacobi(level, options, made.is_coarse.value());
    default: return make_gauss_seidel(level, options);
  }
}

}  // namespace ingot::detail::amg
