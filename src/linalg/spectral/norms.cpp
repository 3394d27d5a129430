#include "ingot/linalg/norms.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/solve.hpp"
#include "ingot/math.hpp"
#include "ingot/matmul.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/spectral/methods.hpp"
#include "linalg/spectral/prepare.hpp"
#include "linalg/status.hpp"
#include "parallel/failure_flag.hpp"

namespace ingot::detail::dense {
namespace {

using linalg::matrix_order;

/// A figure for each matrix of one batch axis, and its codes if finding it could fail.
struct measured {
  array figures;
  std::optional<array> codes{};
};

array settle(std::string_view operation, const measured& found, const dims& batch, array* status) {
  array result = unbatched(found.figures, batch);
  if (found.codes) {
    settle_status(operation, *found.codes, batch, status);
  } else if (status != nullptr) {
    *status = zeros(batch, int32, result.device());
  }
  return result;
}

void require_order(std::string_view operation, const matrix_order& ord) {
  const double p = std::abs(ord.number);
  if (!ord.name && p != 1 && p != 2 && p != inf)
    fail<value_error>(operation,
                      "the order is {}; it must be frobenius, nuclear, or plus or minus 1, 2 or inf",
                      ord.number);
}

bool needs_singular_values(const matrix_order& ord) {
  return ord.name == linalg::nuclear || std::abs(ord.number) == 2;
}

/// Along the last axis, the greatest for a positive order and the least for a negative one. Of nothing it is
/// 0.
array extreme(const array& x, double order) {
  if (x.shape(-1) == 0) return sum(x, {.axis = -1});
  return order > 0 ? max(x, {.axis = -1}) : min(x, {.axis = -1});
}

array norm_of_entries(const array& a, const matrix_order& ord) {
  if (ord.name) return linalg::vector_norm(a, {.axis = {-2, -1}});
  return extreme(sum(abs(a), {.axis = std::abs(ord.number) == 1 ? -2 : -1}), ord.number);
}

measured norm(std::string_view operation, const array& a, const matrix_order& ord, bool may_wait) {
  if (!needs_singular_values(ord)) return {norm_of_entries(a, ord)};
  const singular_parts parts = singular_spectrum(operation, a, singular_vectors::none, may_wait);
  return {ord.name ? sum(parts.values, {.axis = -1}) : extreme(parts.values, ord.number), parts.codes};
}

/// Scaling changes no condition number, and keeps the inverse and the norms in range.
measured condition(const array& a, const matrix_order& ord, bool may_wait) {
  if (a.size() == 0) return {ones({a.shape(0)}, real_type(a.dtype()), a.device())};
  const array scale = unit_scale(a);
  const array scaled = eval(a * scale);
  if (needs_singular_values(ord)) {
    const singular_parts parts = singular_spectrum("cond", scaled, singular_vectors::none, may_wait);
    const array& s = parts.values;
    const array largest = s(slice(), 0);
    const array least = s(slice(), -1);
    const array ratio = ord.name         ? sum(s, {.axis = -1}) * sum(1 / s, {.axis = -1})
                        : ord.number > 0 ? largest / least
                                         : least / largest;
    return {where(least == 0, ord.number < 0 ? 0 : inf, ratio), parts.codes};
  }
  array codes;
  array inverse = linalg::inv(scaled, {.status = &codes});
  // Growth may have spoilt the inverse, or made a pivot zero.
  const array failed = codes != 0;
  if (may_wait && holds_anywhere(failed)) {
    array guarded;
    const array redone =
        linalg::lu_factor(scaled).solve(eye(a.shape(-1), a.dtype(), a.device()), {.status = &guarded});
    inverse = where(per_matrix(failed), redone, inverse);
    codes = where(failed, guarded, codes);
  }
  const array product = norm_of_entries(scaled, ord) * norm_of_entries(inverse, ord);
  const array flat_scale = reshape(scale, {-1});
  const array figures =
      where(isnan(flat_scale), flat_scale, where(codes > 0 || isnan(product), inf, product));
  if (may_wait) return {figures};
  return {figures, minimum(codes, 0)};
}

/// A tolerance as a number, or as a column with a row for each matrix.
operand tolerance_for_each(std::string_view operation, const operand& tolerance, const array& a) {
  const dtype type = tolerance.is_number() ? tolerance.number().type() : tolerance.values().dtype();
  if (is_complex(type)) fail<type_error>(operation, "a tolerance must be real");
  if (tolerance.is_number()) {
    if (!(tolerance.number().real() >= 0)) fail<value_error>(operation, "a tolerance must be 0 or more");
    return tolerance;
  }
  const array& values = tolerance.values();
  const dims batch = batch_shape(a);
  require_same_device(operation, a.device(), values.device());
  if (broadcast(operation, batch, values.shape()) != batch)
    fail<shape_error>(operation, "a tolerance of shape {} does not broadcast to the batch {}", values.shape(),
                      batch);
  const array each = broadcast_to(values, batch);
  return reshape(each, {each.size(), 1});
}

/// The SVD of the matrices times `scale`, in which no value overflows, and which of its values count.
struct truncated {
  singular_parts parts;
  array counts;
  array scale;
};

truncated truncate(std::string_view operation, const array& a, singular_vectors wanted,
                   const linalg::rank_options& options) {
  require_matrices(operation, a);
  const operand rtol = options.rtol ? tolerance_for_each(operation, *options.rtol, a) : default_cutoff(a);
  const operand atol = tolerance_for_each(operation, options.atol, a);
  const array batch = solver_batch(a);
  const array scale = batch.size() > 0 ? unit_scale(batch)
                                       : ones({batch.shape(0), 1, 1}, real_type(batch.dtype()), a.device());
  const singular_parts parts = singular_spectrum(operation, batch * scale, wanted, options.status == nullptr);
  return {parts, parts.values > atol * squeeze(scale, -1) + rtol * parts.values(slice(), slice(1)), scale};
}

}  // namespace
}  // namespace ingot::detail::dense

namespace ingot::linalg {

using namespace detail::dense;

array matrix_norm(const array& a, const matrix_norm_options& options) {
  if (a.ndim() < 2) require_matrices("matrix_norm", a);
  require_order("matrix_norm", options.ord);
  if (needs_singular_values(options.ord)) require_matrices("matrix_norm", a);
  const dims batch = batch_shape(a);
  const array norms =
      settle("matrix_norm", norm("matrix_norm", solver_batch(a), options.ord, options.status == nullptr),
             batch, options.status);
  return options.keepdims ? reshape(norms, batched(batch, {1, 1})) : norms;
}

array cond(const array& a, const cond_options& options) {
  require_order("cond", options.ord);
  (std::abs(options.ord.number) == 2 ? require_matrices : require_square)("cond", a);
  return settle("cond", condition(solver_batch(a), options.ord, options.status == nullptr), batch_shape(a),
                options.status);
}

array matrix_rank(const array& a, const rank_options& options) {
  const auto [parts, counts, scale] = truncate("matrix_rank", a, singular_vectors::none, options);
  return settle("matrix_rank", {count_nonzero(counts, {.axis = -1}), parts.codes}, batch_shape(a),
                options.status);
}

array pinv(const array& a, const rank_options& options) {
  const auto [parts, counts, scale] = truncate("pinv", a, singular_vectors::thin, options);
  const array right = where(expand_dims(counts, -1), parts.vh / expand_dims(parts.values, -1), 0);
  const array inverse = matmul(adjoint_of(right), adjoint_of(parts.u));
  return settle("pinv", {inverse * scale, parts.codes}, batch_shape(a), options.status);
}

}  // namespace ingot::linalg
