#include <cmath>
#include <utility>

#include "fusion/arguments.hpp"
#include "ingot/blas.hpp"
#include "ingot/indexing.hpp"
#include "ingot/linalg/qr.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/matmul.hpp"
#include "ingot/sort.hpp"
#include "linalg/qr/blocks.hpp"
#include "linalg/spectral/methods.hpp"
#include "linalg/spectral/prepare.hpp"
#include "linalg/spectral/svd_by_eigh.hpp"
#include "parallel/failure_flag.hpp"

// With v the eigenvectors of a* a, and a v = u r, it holds to rounding that a = u r v*, whatever a's
// condition. Forming a* a costs only this: row i of r is off the diagonal by epsilon s[0]^2 / s[i]. One step
// of Jacobi rotations removes most of that. The rows are then measured, and the corner of r from the first
// that is not diagonal to rounding is decomposed again, at its own scale.
namespace ingot::detail::dense {
namespace {

/// A corner is far smaller in norm than the matrix before it, so few rounds reach rounding.
constexpr int max_rounds = 4;

array gram_of(const array& x) { return matmul(adjoint_of(x), x); }

/// W - I, for a unitary W that makes a Gram matrix diagonal to first order, save for pairs that need a large
/// angle.
array small_rotation(const array& gram) {
  constexpr double max_angle = 5e-5;
  // The series below is unitary but for a quarter of the fourth power of this.
  constexpr double max_norm = 2e-4;
  const array squares = real(diagonal(gram));
  const array gaps = expand_dims(squares, -2) - expand_dims(squares, -1);
  const array upper = eval(triu(where(abs(gram) < max_angle * abs(gaps), gram / gaps, 0), 1));
  const array skew = eval(upper - adjoint_of(upper));
  const array calm = eval(sum(abs(skew), {.axis = -1}) <= max_norm);
  const array angles = eval(where(expand_dims(calm, -1) && expand_dims(calm, -2), skew, 0));
  const array step = eval(angles.copy());
  blas::gemm(0.5, angles, angles, 1, step);
  return step;
}

/// x (I + step), in which x's own digits are rounded only once.
array stepped(const array& x, const array& step) {
  const array result = eval(x.copy());
  blas::gemm(1, x, step, 1, result);
  return result;
}

/// QR, in `type`. Columns that are orthogonal to half its digits need only one step of Gram-Schmidt.
linalg::qr_result orthogonalised(const array& columns, dtype type, bool with_q) {
  const array lengths = eval(sqrt(sum(qr::squared_modulus(columns), {.axis = -2, .keepdims = true})));
  const array units = eval(columns / lengths);
  const array identity = eye(columns.shape(-1), columns.dtype(), columns.device());
  const array cosines = eval(gram_of(units) - identity);
  if (max(sum(abs(cosines), {.axis = -1})).item<double>() <= std::sqrt(epsilon_for(type))) {
    const array excess = eval(triu(cosines) * (1 - identity / 2));
    return {with_q ? as_type(stepped(units, -excess), type) : array(),
            eval(((identity + excess) * lengths).astype(type))};
  }
  return linalg::qr(as_type(columns, type), {.mode = with_q ? linalg::qr_mode::reduced : linalg::qr_mode::r});
}

singular_parts of_double_precision(std::string_view operation, const array& a, bool with_vectors,
                                   double slack, int round);

/// Decomposes the corners of r from `first` on, for some items, and puts the result into their parts.
void redo_corners(std::string_view operation, const array& r, const array& items, std::int64_t first,
                  const array& tolerances, int round, singular_parts& parts, bool with_vectors) {
  const slice rest(first, none);
  const take_options reading{.axis = 0, .mode = index_mode::clip};
  const put_options writing{.axis = 0, .mode = index_mode::clip, .deterministic = false};
  const array corners = take(r(slice(), rest, rest), items, reading);
  const array scale = unit_scale(corners);
  const array scaled = eval(corners * scale);
  // In a batch, one matrix's corner may start among the large values of another, which would then gain
  // nothing.
  const singular_parts inner =
      items.size() == 1 && round < max_rounds
          ? of_double_precision(operation, scaled, with_vectors,
                                take(tolerances, items, reading).item<double>() * scale.item<double>(),
                                round + 1)
          : svd_by_augmenting(operation, scaled, with_vectors);
  put(parts.values(slice(), rest), items, inner.values / squeeze(scale, -1), writing);
  put(parts.codes, items, minimum(take(parts.codes, items, reading), inner.codes), writing);
  if (!with_vectors) return;
  const array u = parts.u(ellipsis, rest);
  const array vh = parts.vh(slice(), rest);
  put(u, items, matmul(take(u, items, reading), inner.u), writing);
  put(vh, items, matmul(inner.vh, take(vh, items, reading)), writing);
}

/// Close values may have changed places.
void put_in_order(singular_parts& parts, bool with_vectors) {
  const array order = argsort(parts.values, {.descending = true});
  parts.values = take_along_axis(parts.values, order, {.mode = index_mode::clip});
  if (!with_vectors) return;
  parts.u = take_along_axis(parts.u, expand_dims(order, -2), {.mode = index_mode::clip});
  parts.vh = take_along_axis(parts.vh, expand_dims(order, -1), {.axis = -2, .mode = index_mode::clip});
}

/// The eigenvalues and eigenvectors of x* x, with the largest first.
eigen_parts gram_spectrum(std::string_view operation, const array& x, bool with_vectors) {
  const eigen_parts eigen = hermitian_spectrum(operation, gram_of(x), true, with_vectors);
  return {flip(eigen.values, -1), with_vectors ? eval(flip(eigen.vectors, -1).copy()) : array(),
          eval(eigen.codes)};
}

array diagonal_of(const array& r) { return eval(real(diagonal(r)).copy()); }

/// The root of double precision's rounding is under single precision's, so here r is diagonal from the start.
singular_parts of_single_precision(std::string_view operation, const array& a, bool with_vectors,
                                   bool may_wait) {
  const array widened = eval(a.astype(result_type(a.dtype(), float64)));
  const auto [squares, v, codes] = gram_spectrum(operation, widened, with_vectors);
  if (!with_vectors) return {{}, sqrt(maximum(squares, 0)).astype(float32), {}, codes};
  const array columns = matmul(widened, v);
  const auto [u, r] = may_wait
                          ? orthogonalised(columns, a.dtype(), true)
                          : linalg::qr(columns.astype(a.dtype()), {.method = linalg::qr_method::householder});
  singular_parts parts{u, diagonal_of(r), adjoint_of(v).astype(a.dtype()), codes};
  put_in_order(parts, true);
  return parts;
}

/// `slack` is an error that the matrix already has, so that there is no use in a smaller one.
singular_parts of_double_precision(std::string_view operation, const array& a, bool with_vectors,
                                   double slack, int round) {
  auto [squares, v, codes] = gram_spectrum(operation, a, true);
  array columns = matmul(a, v);
  {
    const array step = small_rotation(gram_of(columns));
    columns = stepped(columns, step);
    if (with_vectors) v = stepped(v, step);
  }
  const auto [u, r] = orthogonalised(std::exchange(columns, {}), a.dtype(), with_vectors);
  singular_parts parts{u, diagonal_of(r), with_vectors ? eval(adjoint_of(v)) : array(), codes};

  const std::int64_t n = a.shape(2);
  const double rounding = (4 + 2 * std::sqrt(static_cast<double>(n))) * epsilon_for(a.dtype());
  const array tolerances = eval(maximum(rounding * parts.values(slice(), slice(1)), slack));
  const array is_rough = sqrt(sum(qr::squared_modulus(triu(r, 1)), {.axis = -1})) > tolerances;
  const array first_rough = min(where(is_rough, arange(n, int64, a.device()), n), {.axis = -1});
  const auto first = min(first_rough).item<std::int64_t>();
  if (first < n)
    redo_corners(operation, r, flatnonzero(first_rough < n), first, tolerances, round, parts, with_vectors);
  if (holds_anywhere(parts.values(slice(), slice(1, none)) > parts.values(slice(), slice(-1))))
    put_in_order(parts, with_vectors);
  return parts;
}

}  // namespace

singular_parts svd_by_gram(std::string_view operation, const array& a, bool with_vectors, bool may_wait) {
  if (real_type(a.dtype()) == float32) return of_single_precision(operation, a, with_vectors, may_wait);
  return of_double_precision(operation, a, with_vectors, 0, 1);
}

}  // namespace ingot::detail::dense
