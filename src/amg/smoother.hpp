#pragma once

#include <memory>
#include <optional>

#include "amg/sweep.hpp"
#include "amg/transfer.hpp"

namespace ingot::detail::amg {

struct row_norms {
  /// Each row's 1-norm, with the sign of its diagonal.
  array norms;
  /// Fixed numbers from -1 to 1 that follow no pattern.
  array noise;
};

row_norms measure_rows(const csr& a);

/// A level's matrix, with what its smoother and its coarsening both need.
struct level_matrix {
  level_matrix(const csr& values, bool hermitian);

  csr a;
  bool is_hermitian;
  plan_ptr plan;
  /// A scaling of the rows, near the inverse of the diagonal, after which the largest eigenvalue is about 1.
  array weights;
};

/// Before and after the coarse correction. For a Hermitian matrix each is the other's adjoint.
enum class leg : bool { down, up };

class relaxation {
 public:
  relaxation() = default;
  relaxation(const relaxation&) = delete;
  relaxation& operator=(const relaxation&) = delete;
  virtual ~relaxation() = default;

  /// One sweep toward the x of a x = b, from x or else from zero. It may write x. All three are contiguous
  /// vectors of the level's type. It does not wait for the device.
  virtual array relax(const array& b, std::optional<array> x, leg way) const = 0;
};

using relaxation_ptr = std::unique_ptr<const relaxation>;

relaxation_ptr make_chebyshev(const level_matrix& level, const amg_options& options);
relaxation_ptr make_polynomial(const level_matrix& level, const amg_options& options);
/// Plain or l1.
relaxation_ptr make_jacobi(const level_matrix& level, const amg_options& options);
relaxation_ptr make_cf_jacobi(const level_matrix& level, const amg_options& options, const array& is_coarse);
relaxation_ptr make_block_jacobi(const level_matrix& level, const amg_options& options, int block_size);
/// Plain or symmetric.
relaxation_ptr make_gauss_seidel(const level_matrix& level, const amg_options& options);

}  // namespace ingot::detail::amg
