#include <complex>

#include "amg/hierarchy.hpp"
#include "direct/measure.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/reduction.hpp"
#include "sparse/entries.hpp"

namespace ingot::detail::amg {

using shape_of = ingot::sparse::cycle;

array hierarchy::apply(const array& x) const {
  if (rows == 0) return x.copy();
  const auto scaled = [&](const array& v) { return scale_ ? v * *scale_ : v; };
  const auto solve = [&](const array& b) {
    const array narrow = stored_as(scaled(b), report_.type);
    return levels_.empty() ? correction(0, narrow, cycle_) : cycle(0, narrow, {}, cycle_);
  };
  const bool in_parts = is_complex(x.dtype()) != is_complex(type);
  const array solved = in_parts ? solve(real(x)) + solve(imag(x)) * std::complex<float>(0, 1) : solve(x);
  const array wide = scaled(solved.astype(x.dtype()));
  return factor_ == 1 ? wide : wide * factor_;
}

bool hierarchy::keeps_symmetry() const {
  return options_.sweeps_before == options_.sweeps_after && cycle_ != shape_of::f;
}

array hierarchy::cycle(std::size_t depth, const array& b, std::optional<array> x, shape_of shape) const {
  const level& here = levels_[depth];
  for (int i = 0; i < options_.sweeps_before; ++i) x = here.smoother->relax(b, std::move(x), leg::down);
  if (here.prolongation->places->cols > 0) {
    const array coarse_b = sweep(*here.restriction, x ? sweep(*here.a, *x, {.b = &b}) : b, {.step = -1});
    x = sweep(*here.prolongation, correction(depth + 1, coarse_b, shape),
              {.step = -1, .x = x ? &*x : nullptr});
  }
  for (int i = 0; i < options_.sweeps_after; ++i) x = here.smoother->relax(b, std::move(x), leg::up);
  return x.value();
}

array hierarchy::correction(std::size_t depth, const array& b, shape_of shape) const {
  if (depth == levels_.size()) return coarsest_.value().solve(b);
  if (shape == shape_of::k) return krylov_correction(depth, b);
  array x = cycle(depth, b, {}, shape);
  if (shape == shape_of::v) return x;
  return cycle(depth, b, std::move(x), shape == shape_of::w ? shape_of::w : shape_of::v);
}

// Two steps of flexible CG, or of GCR if the matrix is not Hermitian, round the cycle (Notay and Vassilevski,
// 2008).
array hierarchy::krylov_correction(std::size_t depth, const array& b) const {
  struct direction {
    array step;
    array image;
  };
  const auto direction_for = [&](const array& residual) {
    const array step = cycle(depth, residual, {}, shape_of::k);
    return direction{step, sweep(*levels_[depth].a, step, {.step = -1})};
  };
  // How much of the direction's image there is in v. Its squares would leave the range of single precision.
  const auto share = [&](const direction& along, const array& v) {
    const array test = conj(is_hermitian_ ? along.step : along.image).astype(direct::double_type(v.dtype()));
    const array whole = sum(test * along.image);
    return eval(ingot::where(whole == 0, 0, sum(test * v) / whole).astype(v.dtype()));
  };
  const direction first = direction_for(b);
  const array alpha = share(first, b);
  const array left = eval(b - alpha * first.image);
  const direction next = direction_for(left);
  const array beta = share(first, next.image);
  const direction second{next.step - beta * first.step, next.image - beta * first.image};
  return eval(alpha * first.step + share(second, left) * second.step);
}

}  // namespace ingot::detail::amg
