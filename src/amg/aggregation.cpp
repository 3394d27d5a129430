#include "amg/aggregation.hpp"

#include "amg/aggregate.hpp"
#include "amg/kernel/prolongation.hpp"

#include "amg/rows.hpp"
#include "direct/measure.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/manipulation.hpp"
#include "sparse/entries.hpp"
#include "sparse/spgemm/multiply.hpp"

// Vanek, Mandel and Brezina's method: T holds the near null space cut into aggregates, and P = (I - 4/3 W A)
// T.
namespace ingot::detail::amg {
namespace {

using kernel::i32;

csr indicator_of(const aggregates& groups, dtype type) {
  return spread_over(groups, ones({groups.numbers.size(), 1}, type, groups.numbers.device()));
}

csr summed_over(const csr& a, const aggregates& groups) {
  const csr t = indicator_of(groups, a.type());
  return sparse::multiply(sparse::transposed(t), sparse::multiply(a, t));
}

aggregates points_of(const csr& a, int block_size) {
  return {floor_divide(arange(a.rows(), int32, a.where()), block_size), a.rows() / block_size};
}

/// A matrix with a row for each point, whose entries pull with the norms of a's blocks.
csr point_matrix(const csr& a, int block_size) {
  const array size = abs(a.values);
  const csr squares = summed_over({a.places, eval(size * size)}, points_of(a, block_size));
  const array sign =
      where(sparse::entry_rows(*squares.places) == squares.columns(), 1, -1).astype(squares.type());
  return {squares.places, eval(sign * sqrt(squares.values))};
}

/// Each of `inner`'s members in the group of `outer` that holds its own.
aggregates composed(const aggregates& inner, const aggregates& outer) {
  const array numbers = sparse::gathered(outer.numbers, eval(maximum(inner.numbers, 0)));
  return {eval(where(inner.numbers < 0, -1, numbers)), outer.count};
}

/// It replaces the candidates with their coarse form.
csr fitted(const aggregates& groups, array& candidates) {
  const std::int64_t width = candidates.shape(1);
  const csr members = sparse::transposed(indicator_of(groups, float32));
  const array q = eval(candidates.copy());
  candidates = zeros({groups.count * width, width}, q.dtype(), q.device());
  sparse::with_value(q.dtype(), [&]<class T>(T) {
    using body = kernel::amg::orthonormalise<T>;
    step call("fit candidates", q.device());
    call.for_each(groups.count,
                  body{call.read<i32>(members.offsets()), call.read<i32>(members.columns()), width,
                       static_cast<typename body::real>(100 * direct::epsilon_for(q.dtype())),
                       call.write<T>(q), call.write<T>(candidates)},
                  64);
  });
  return spread_over(groups, q);
}

/// I - 4/3 W A, without the weak entries if `strong` is given.
csr smoothing_matrix(const level_matrix& level, const array* strong, const array* candidate) {
  const csr& a = level.a;
  // It is 4/3 without the margin that a Hermitian level's weights have, which only the smoother needs.
  const double length = level.is_hermitian ? 1.5 : 4.0 / 3;
  const array lengths = empty({a.rows()}, int32, a.where());
  step call("smoothing matrix", a.where());
  const kernel::amg::kept_entries kept{call.read<i32>(a.offsets()),
                                       strong != nullptr ? call.read<bool>(*strong) : nullptr,
                                       static_cast<i32>(std::min(a.rows(), 16 + 6 * a.entries() / a.rows()))};
  call.for_each(a.rows(), kernel::amg::count_kept{kept, call.write<i32>(lengths)}, row_grain(a));
  const array offsets = sparse::offsets_from_lengths(lengths, int32);
  const array columns = empty({offsets(-1).item<std::int64_t>()}, int32, a.where());
  const array values = empty(columns.shape(), a.type(), a.where());
  sparse::with_value(a.type(), [&]<class T>(T) {
    const kernel::amg::fill_smoothing<T> body{read_level<T>(call, a),
                                              kept,
                                              candidate != nullptr ? call.read<T>(*candidate) : nullptr,
                                              call.read<T>(level.weights),
                                              static_cast<kernel::amg::real_of<T>>(length),
                                              call.read<i32>(offsets),
                                              call.write<i32>(columns),
                                              call.write<T>(values)};
    call.for_each(a.rows(), body, row_grain(a));
  });
  return {sparse::make_pattern(a.rows(), a.rows(), offsets, columns), values};
}

}  // namespace

transfer aggregation_transfer(const level_matrix& level, const amg_options& options, int depth,
                              near_null_space& space) {
  const csr& a = level.a;
  const bool has_blocks = space.block_size > 1;
  const double threshold = options.strength.value_or(has_blocks ? 0.05 : 0.25);
  const csr points = has_blocks ? point_matrix(a, space.block_size) : a;
  const array strong = strong_entries(points, threshold);
  aggregates groups = aggregate(points, strong);
  if (depth < options.aggressive_levels && groups.count > 1) {
    const csr coarse = summed_over(points, groups);
    groups = composed(groups, aggregate(coarse, strong_entries(coarse, threshold)));
  }
  if (has_blocks) groups = composed(points_of(a, space.block_size), groups);

  if (has_blocks && !space.vectors) {
    space.vectors = tile(eye(space.block_size, a.type(), a.where()), {a.rows() / space.block_size, 1});
  }
  const std::optional<array> fine = space.vectors;
  const csr tentative = space.vectors ? fitted(groups, *space.vectors) : indicator_of(groups, a.type());
  if (fine) space.block_size = static_cast<int>(fine->shape(1));
  if (options.coarsening == ingot::sparse::coarsening::aggregation || groups.count == 0) return {tentative};

  // Lumping can keep only one candidate.
  const bool filters = !has_blocks && space.block_size == 1;
  const csr smoothing =
      smoothing_matrix(level, filters ? &strong : nullptr, filters && fine ? &*fine : nullptr);
  transfer made{.prolongation = sparse::multiply(smoothing, tentative), .unsmoothed = tentative};
  // With convection, smoothing both sides takes the upwinding out of the coarse matrices.
  if (!level.is_hermitian) made.restriction = sparse::conjugated(sparse::transposed(tentative));
  return made;
}

}  // namespace ingot::detail::amg
