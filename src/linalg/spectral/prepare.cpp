#include "linalg/spectral/prepare.hpp"

#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/status.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/status.hpp"

namespace ingot::detail::dense {

tamed_matrices::tamed_matrices(const array& a, bool for_array_code) {
  if (for_array_code || a.device().is_gpu()) {
    scale_ = unit_scale(a);
    finite_ = isfinite(*scale_);
    matrices_ = eval(where(finite_, a * *scale_, 0));
  } else {
    finite_ = all(isfinite(a), {.axis = {-2, -1}, .keepdims = true});
    matrices_ = eval(where(finite_, a, 0));
  }
}

array tamed_matrices::unscaled(const array& values) const {
  return scale_ ? values * (1 / squeeze(*scale_, -1)) : values;
}

array tamed_matrices::checked(const array& codes) const {
  return where(reshape(finite_, {-1}), codes, static_cast<int>(linalg::not_finite));
}

array hermitian_upper(const array& a) {
  if (!is_complex(a.dtype())) return triu(a);
  return where(eye(a.shape(-1), boolean, a.device()), real(a), triu(a));
}

array solver_batch(const array& a) { return as_batch(as_type(a, solver_type(a.dtype()))); }

array unbatched(const array& x, const dims& batch) {
  return reshape(eval(packed(x, x.dtype())), batched(batch, {x.shape().begin() + 1, x.shape().end()}));
}

linalg::eig_result settled(std::string_view operation, const eigen_parts& parts, const dims& batch,
                           bool with_vectors, array* status) {
  linalg::eig_result result{unbatched(parts.values, batch),
                            with_vectors ? unbatched(parts.vectors, batch) : array()};
  settle_status(operation, parts.codes, batch, status);
  return result;
}

}  // namespace ingot::detail::dense
