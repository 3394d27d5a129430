#include "iterative/null_space.hpp"

#include <cmath>

#include "direct/measure.hpp"
#include "fusion/arguments.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/product.hpp"
#include "iterative/operator.hpp"

namespace ingot::detail::iterative {
namespace {

class projected_map final : public linear_map {
 public:
  projected_map(std::shared_ptr<const linear_map> inner, null_space space)
      : linear_map(inner->rows, inner->cols, inner->type, inner->where),
        inner_(std::move(inner)),
        space_(std::move(space)) {}

  array apply(const array& x) const override {
    return space_.removed_from(inner_->apply(space_.is_two_sided() ? space_.removed_from(x) : x));
  }

 private:
  std::shared_ptr<const linear_map> inner_;
  null_space space_;
};

array normalized(const array& x, double norm) {
  const double scale = unit_scale(norm, x.dtype());
  return eval(x * scale / (norm * scale));
}

}  // namespace

null_space::null_space(const char* operation, const linear_map& a, const array& given, dtype type,
                       bool is_hermitian) {
  require_columns(operation, "a null space", a, given);
  if (is_complex(given.dtype()) && !is_complex(type))
    fail<type_error>(operation, "the null space of a real system must be real");
  const double negligible = std::sqrt(direct::epsilon_for(a.type));
  for (std::int64_t column = 0; column < column_count(given); ++column) {
    const array vector = as_type(column_of(given, column), type);
    const double norm = norm_of(vector);
    if (!std::isfinite(norm)) fail<value_error>(operation, "the null space is not finite");
    if (norm == 0) continue;
    const array rest = removed_from(removed_from(normalized(vector, norm)));
    if (const double left = norm_of(rest); left > negligible) basis_.push_back(normalized(rest, left));
  }
  if (empty()) return;

  const array trial = as_type(direct::scattered_values(a.cols, a.where), type);
  const double gain = norm_of(a.apply(normalized(trial, norm_of(trial))));
  const sparse::csr* matrix = matrix_behind(a);
  is_two_sided_ = is_hermitian || matrix != nullptr;
  for (const array& vector : basis_) {
    const double image = norm_of(a.apply(vector));
    if (image > negligible * gain)
      fail<value_error>(operation, "the matrix does not map the null space to zero, but to {:.1e} of it",
                        image / gain);
    if (is_two_sided_ && !is_hermitian)
      is_two_sided_ = norm_of(matmul(conj(vector), sparse::matrix_of(*matrix))) <= negligible * gain;
  }
}

array null_space::removed_from(array x) const {
  for (const array& vector : basis_) x = x - vector * sum(conj(vector) * x);
  return x;
}

std::shared_ptr<const linear_map> null_space::around(std::shared_ptr<const linear_map> preconditioner) const {
  if (empty() || preconditioner == nullptr) return preconditioner;
  return std::make_shared<projected_map>(std::move(preconditioner), *this);
}

}  // namespace ingot::detail::iterative
