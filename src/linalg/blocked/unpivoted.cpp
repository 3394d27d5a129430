#include "linalg/blocked/unpivoted.hpp"

#include <cfloat>

#include "blas/routine/arguments.hpp"
#include "core/shape.hpp"
#include "ingot/blas.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/random.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/backend.hpp"
#include "linalg/factor/backend.hpp"
#include "linalg/kernel/blocked_mixing.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::dense {
namespace {

constexpr std::int64_t least_order = 1024;
/// Each right side is solved for at least twice, and takes a pass over the matrix to check.
constexpr std::int64_t most_right_sides = 8;
constexpr int most_refinements = 3;
/// Rounding leaves a singular matrix a pivot of about 1e-12 times its elements, where pivoting might find a
/// zero.
constexpr double least_pivot = 1e-8;
/// Of each equation, as a share of the magnitudes of its terms.
constexpr double residual_limit = 8 * DBL_EPSILON;

array random_turns(std::uint64_t seed, std::int64_t count, device where) {
  const device_scope scope(where);
  const array directions = random::generator(seed).normal({count, 4});
  return eval(directions / linalg::vector_norm(directions, {.axis = 1, .keepdims = true}));
}

/// The largest of some rows, some columns and the diagonal: enough for a scale, and a fraction of a pass.
array sampled_magnitude(const array& a) {
  const slice some(none, none, 64);
  return maximum(maximum(max(abs(a(some))), max(abs(a(slice(), some)))), max(abs(diagonal(a))));
}

struct column_mixing {
  array turns;
  array padding;
};

template <class T, bool MixesColumns>
array mixed_as(const array& x, const array& turns, const column_mixing* columns) {
  using turn = kernel::pack<double, 4>;
  const std::int64_t quarter = turns.shape(0);
  array result = empty({4 * quarter, MixesColumns ? 4 * quarter : x.shape(1)}, x.dtype(), x.device());
  step call("mix rows", x.device());
  const kernel::blocked::mixed_rows<T, MixesColumns> body{
      call.read<T>(x),
      x.strides()[0],
      x.strides()[1],
      x.shape(0),
      x.shape(1),
      MixesColumns ? call.read<double>(columns->padding) : nullptr,
      call.read<turn>(turns),
      MixesColumns ? call.read<turn>(columns->turns) : nullptr,
      call.write<T>(result),
      quarter};
  call.for_each_on_gpu(result.size() / (4 * body.across), body);
  return result;
}

template <bool MixesColumns>
array mixed(const array& x, const array& turns, const column_mixing* columns = nullptr) {
  return (is_complex(x.dtype()) ? mixed_as<kernel::c128, MixesColumns>
                                : mixed_as<kernel::f64, MixesColumns>)(x, turns, columns);
}

/// P a Q' = L U, where P and Q mix rows.
class mixed_factors {
 public:
  explicit mixed_factors(const array& a)
      : order_(a.shape(0)),
        row_turns_(random_turns(1, divide_up(order_, 4), a.device())),
        column_turns_(random_turns(2, divide_up(order_, 4), a.device())),
        scale_(sampled_magnitude(a)) {
    // The library takes columns, so a row-major matrix is factored as its transpose.
    is_transposed_ = std::abs(a.strides()[1]) < std::abs(a.strides()[0]);
    const column_mixing columns{is_transposed_ ? column_turns_ : row_turns_, eval(scale_)};
    const array stored =
        mixed<true>(is_transposed_ ? a : transpose(a), is_transposed_ ? row_turns_ : column_turns_, &columns);
    const device gpu = a.device();
    library_on(gpu).factors().getrf(expand_dims(transpose(stored)), empty({1, 0}, int64, gpu),
                                    empty({1}, int32, gpu));
    packed_ = is_transposed_ ? stored : transpose(stored);
  }

  array has_sound_pivots() const { return min(abs(diagonal(packed_))) > least_pivot * scale_; }

  array solve(const array& b) const {
    const array y = mixed<false>(b, row_turns_);
    blas::trsm(1, packed_, y, {.unit_diagonal = !is_transposed_});
    blas::trsm(1, packed_, y, {.triangle = triangle::upper, .unit_diagonal = is_transposed_});
    const array backwards = where(arange(4, int32, b.device()) == 0, column_turns_, -column_turns_);
    return mixed<false>(y, backwards)(slice(order_));
  }

 private:
  std::int64_t order_;
  array row_turns_;
  array column_turns_;
  array scale_;
  bool is_transposed_;
  array packed_;
};

}  // namespace

std::optional<array> solve_without_pivoting(const array& a, const array& b) {
  const std::int64_t order = a.shape(-1);
  if (!a.device().is_gpu() || real_type(a.dtype()) != float64 || order < least_order || b.size() == 0 ||
      matrix_count(b) > 1 || b.shape(-1) > most_right_sides ||
      current_queue(a.device()).recording != nullptr) {
    return std::nullopt;
  }
  if (b.ndim() > 2) {
    const std::optional<array> x =
        solve_without_pivoting(reshape(a, {order, order}), reshape(b, {order, b.shape(-1)}));
    return x ? std::optional(reshape(*x, b.shape())) : std::nullopt;
  }
  const mixed_factors factors(eval(a));
  array x = factors.solve(b);
  array residuals = b - matmul(a, x);
  for (int refinements = 0; refinements < most_refinements; ++refinements) {
    x = eval(x + factors.solve(residuals));
    residuals = eval(b - matmul(a, x));
    const array terms = sum(abs(a) * expand_dims(abs(transpose(x)), 1), {.axis = -1});
    const array bound = residual_limit * (transpose(terms) + abs(b));
    if ((all(abs(residuals) <= bound && bound < inf) && factors.has_sound_pivots()).item<bool>()) return x;
  }
  return std::nullopt;
}

}  // namespace ingot::detail::dense
