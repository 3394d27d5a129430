#include "linalg/factor/equilibrated_qr.hpp"

#include "fusion/arguments.hpp"
#include "ingot/manipulation.hpp"
#include "linalg/condition.hpp"
#include "linalg/factor/triangles.hpp"
#include "linalg/qr/blocks.hpp"

namespace ingot::detail::dense {
namespace {

/// The greatest exponent along an axis of x / 2^removed. Only finite entries count, and zeros give 0.
array top_exponents(const array& x, const operand& removed, int axis) {
  const array sizes = larger_part(x);
  const array top =
      max(where(isfinite(sizes), logb(sizes) - removed, -inf), {.axis = axis, .keepdims = true});
  return eval(where(top == -inf, 0, top));
}

array power_of_two(const array& exponents) { return ldexp(ones_like(exponents), exponents.astype(int32)); }

/// x 2^exponents, in steps, since the power may be out of range where the result is not.
array shifted(array x, array exponents) {
  const double reach = -std::logb(least_normal(x.dtype()));
  for (int i = 0; i < 3; ++i) {
    const array part = clip(exponents, -reach, reach);
    x = x * power_of_two(part);
    exponents = exponents - part;
  }
  return eval(x);
}

}  // namespace

equilibrated_qr::equilibrated_qr(const array& a)
    : of_rows_(top_exponents(a, 0, -1)),
      of_columns_(top_exponents(a, of_rows_, -2)),
      factors_(shifted(a, -(of_rows_ + of_columns_)), {.method = linalg::qr_method::householder}) {
  packed_ = factors_.r();
  codes_ = first_flagged(diagonal(packed_) == 0);
  norm_ = one_norm(a);
}

array equilibrated_qr::solutions(const array& b, bool transposed) const {
  const auto column = [&](const array& exponents) { return as_type(exponents, real_type(b.dtype())); };
  const array of_equations = column(transposed ? matrix_transpose(of_columns_) : of_rows_);
  const array of_unknowns = column(transposed ? of_rows_ : matrix_transpose(of_columns_));
  if (b.size() == 0) return b.copy();
  // Each right side goes as high as is safe, so that its small entries last.
  const double room = 2 * std::logb(epsilon_for(b.dtype())) - std::logb(least_normal(b.dtype()));
  const array of_sides = top_exponents(b, of_equations, -2) - room;
  const array y =
      factors_.as(b.dtype()).solve_tall(shifted(b, -(of_equations + of_sides)), transposed, transposed);
  return shifted(y, of_sides - of_unknowns);
}

array equilibrated_qr::determinant_terms() const {
  // Halves, since a column's exponent may be under that of any number.
  const array exponents = concat({squeeze(of_rows_, -1), squeeze(of_columns_, -2)}, -1);
  const array half = floor(exponents / 2);
  return concat({factors_.determinant_terms(), power_of_two(half), power_of_two(exponents - half)}, -1);
}

}  // namespace ingot::detail::dense
