#include "blas/routine/arguments.hpp"
#include "blas/routine/call.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/linalg/factor.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/condition.hpp"
#include "linalg/factor/elimination.hpp"
#include "linalg/factor/teams.hpp"
#include "linalg/factor/triangles.hpp"
#include "linalg/kernel/factor_ldl_panel.hpp"

// cuSOLVER has no Hermitian form and no batched one, so both devices run Ingot's own panels between products.
namespace ingot::linalg {

using namespace detail;
using namespace detail::dense;

namespace {

constexpr int panel_width = 48;

/// As ldl_panel describes them, with one batch axis.
struct ldl_work {
  array matrices;
  array orders;
  array partners;
  array couplings;
  array codes;
  bool hermitian;
};

array mirrored(const array& x, bool hermitian) { return hermitian ? adjoint_of(x) : matrix_transpose(x); }

void factor_panel(const ldl_work& work, const array& panels, int first, int end) {
  const auto n = static_cast<int>(work.matrices.shape(1));
  const std::int64_t count = work.matrices.shape(0);
  visit_blas_type(panels.dtype(), [&]<class T>() {
    step call("panel of an LDL factorisation", panels.device());
    const kernel::dense::ldl_panel<T> body{.matrices = call.write<T>(work.matrices),
                                           .panels = call.write<T>(panels),
                                           .orders = call.write<kernel::i32>(work.orders),
                                           .partners = call.write<kernel::i32>(work.partners),
                                           .couplings = call.write<T>(work.couplings),
                                           .codes = call.write<kernel::i32>(work.codes),
                                           .n = n,
                                           .first = first,
                                           .end = end,
                                           .room = static_cast<int>(panels.shape(2)),
                                           .hermitian = work.hermitian};
    if (call.on_gpu()) return launch_teams(call, body, count, n - first);
    call.for_each_on_cpu(
        count, [=](std::int64_t item) { body.factor(item); }, divide_up(default_grain, std::int64_t{n} * n));
  });
}

/// c -= l r on and below the diagonal, in a few bands of columns, which reach a little above it.
void subtract_below(const array& c, const array& l, const array& r) {
  const std::int64_t order = c.shape(-1);
  const std::int64_t width = std::max<std::int64_t>(divide_up(order, 4), c.device().is_gpu() ? 2048 : 256);
  for (std::int64_t first = 0; first < order; first += width) {
    const band rows{first, order - first};
    const band columns{first, std::min(width, rows.count)};
    blas::gemm(-1, rows_of(l, rows), block_of(r, {0, r.shape(-2)}, columns), 1, block_of(c, rows, columns));
  }
}

void factor_in_place(const ldl_work& work) {
  const array& a = work.matrices;
  const auto n = static_cast<int>(a.shape(1));
  for (int first = 0; first < n; first += panel_width) {
    const int end = std::min(n, first + panel_width);
    const array panels = zeros({a.shape(0), 2, end - first + 1, n}, a.dtype(), a.device());
    factor_panel(work, panels, first, end);
    const auto rest = [&](int which) {
      return matrix_transpose(panels(slice(), which, slice(), slice(end, n)));
    };
    subtract_below(a(slice(), slice(end, n), slice(end, n)), rest(0), mirrored(rest(1), work.hermitian));
  }
}

/// Each row's part in its 2 x 2 block of D, divided as in ldl_panel::eliminate_two.
struct block_terms {
  array is_single;
  /// The partner's diagonal entry over this row's coupling.
  array ratio;
  /// The block's determinant over this row's coupling.
  array scale;

  block_terms(const array& pivots, const array& partners, const array& couplings) {
    const auto of_partner = [&](const array& x) {
      return x.size() == 0 ? x : take_along_axis(x, partners, {.mode = index_mode::clip});
    };
    const array opposite = of_partner(couplings);
    is_single = couplings == 0;
    ratio = of_partner(pivots) / couplings;
    scale = (ratio * (pivots / opposite) - 1) * opposite;
  }
};

}  // namespace

ldl_factorization::ldl_factorization(const array& a, const ldl_options& options)
    : hermitian_(options.hermitian && is_complex(a.dtype())) {
  require_square("ldl_factor", a);
  const dtype type = solver_type(a.dtype());
  const auto whole = [&](const array& lower) {
    const array below = tril(lower, -1);
    return where(eye(a.shape(-1), boolean, a.device()), hermitian_ ? real(lower) : lower,
                 below + mirrored(below, hermitian_));
  };
  const auto norm = [&](const array& lower) { return one_norm_from_lower(lower, hermitian_); };
  const auto factor = [&](const array& lower, bool /*overwrite*/) {
    const array matrices = as_batch(column_major_copy(tril(lower), type));
    const dims lines{matrices.shape(0), matrices.shape(1)};
    const auto places = [&] { return broadcast_to(arange(lines[1], int32, a.device()), lines).copy(); };
    const ldl_work work{
        matrices,  places(), places(), zeros(lines, type, a.device()), zeros({lines[0]}, int32, a.device()),
        hermitian_};
    if (a.size() > 0) factor_in_place(work);

    const dims vectors = leading_axes(a.shape(), 1);
    packed_ = reshape(matrices, a.shape());
    codes_ = reshape(work.codes, batch_shape(a));
    order_ = reshape(work.orders, vectors);
    partners_ = reshape(work.partners, vectors);
    couplings_ = reshape(work.couplings, vectors);
  };
  const auto failed = [&](const array& limits) {
    const array pivots = maximum(abs(diagonal(packed_)), abs(couplings_));
    const array terms = abs(determinant_terms());
    const array multipliers = max(triu(larger_part(matrix_transpose(packed_)), 1), {.axis = -1});
    return any(!(maximum(multipliers, 1) * pivots <= expand_dims(limits, -1)) ||
                   (terms > 0 && terms < least_normal(type)),
               {.axis = -1});
  };
  factor_guarded(as_type(options.upper ? mirrored(a, hermitian_) : a, type), false,
                 {whole, norm, factor, failed});
}

array ldl_factorization::l() const { return unit_lower(packed_); }

array ldl_factorization::d() const {
  const array places = arange(packed_.shape(-1), int32, packed_.device());
  return unscaled(where(places == expand_dims(places, -1), expand_dims(diagonal(packed_), -1),
                        where(places == expand_dims(partners_, -1), expand_dims(couplings_, -1), 0)));
}

array ldl_factorization::perm() const { return order_.astype(int64); }

array ldl_factorization::solutions(const array& b, bool transposed) const {
  if (transposed && hermitian_) return conj(solutions(conj(b), false));
  const array y = rows_in_order(b, order_);
  blas::trsm(1, packed_, y, {.unit_diagonal = true});
  const array pivots = diagonal(packed_);
  const block_terms blocks(pivots, partners_, couplings_);
  const auto column = [](const array& x) { return expand_dims(x, -1); };
  const array x = where(column(blocks.is_single), y / column(pivots),
                        (column(blocks.ratio) * y - rows_in_order(y, partners_)) / column(blocks.scale));
  blas::trsm(1, mirrored(packed_, hermitian_), x, {.triangle = triangle::upper, .unit_diagonal = true});
  return rows_in_order(x, inverse_order(order_));
}

array ldl_factorization::determinant_terms() const {
  const array pivots = diagonal(packed_);
  const block_terms blocks(pivots, partners_, couplings_);
  const array is_first = partners_ > arange(pivots.shape(-1), int32, pivots.device());
  const array of_block = where(is_first, blocks.scale, couplings_);
  // A Hermitian block that was chosen as a pivot has a negative determinant. This keeps it exactly real.
  return where(blocks.is_single, pivots,
               hermitian_ ? where(is_first, -abs(of_block), abs(of_block)) : of_block);
}

}  // namespace ingot::linalg
