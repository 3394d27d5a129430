#include "linalg/qr/householder.hpp"

#include <bit>

#include "blas/routine/arguments.hpp"
#include "core/shape.hpp"
#include "core/trace.hpp"
#include "ingot/blas.hpp"
#include "ingot/manipulation.hpp"
#include "linalg/backend.hpp"
#include "linalg/qr/backend.hpp"
#include "linalg/qr/blocks.hpp"
#include "linalg/qr/small_reflections.hpp"

namespace ingot::detail::dense::qr {
namespace {

constexpr std::int64_t max_panel = 32;
/// The kernel makes or applies up to so many reflections faster than panels and products do.
constexpr std::int64_t max_small_reflections = 64;

bool suits_one_launch(const array& a) {
  return a.shape(-1) <= stageable_columns(a) && std::min(a.shape(-2), a.shape(-1)) <= max_small_reflections;
}

array from_corner(const array& x, std::int64_t row, std::int64_t column, slice::bound end = none) {
  return x(ellipsis, slice(row, none), slice(column, end));
}

/// The reflections together are I - V T V*, where inverse(T) is V* V above its diagonal and 1 / tau on it.
/// Each row of that system is multiplied by its tau, which may be zero.
void reflect_by_products(bool adjoint, const array& panel, const array& taus, const array& target) {
  const array v =
      eval(tril(panel, -1) + eye(panel.shape(-2), panel.shape(-1), 0, panel.dtype(), panel.device()));
  const array weights = expand_dims(adjoint ? conj(taus) : taus, -1);
  const array system = eval(weights * matmul(adjoint_of(v), v));
  const blas::triangular_options half{.triangle = adjoint ? triangle::lower : triangle::upper,
                                      .unit_diagonal = true};
  array shares = matmul(adjoint_of(v), target);
  shares *= weights;
  blas::trsm(1, system, shares, half);
  blas::gemm(-1, v, shares, 1, target);
}

/// How many reflections go into one set of products.
std::int64_t block_width(const array& packed, std::int64_t count, std::int64_t columns) {
  if (packed.device().is_gpu()) return matrix_count(packed) > 8 ? 64 : 256;
  if (columns < 32) return 16;
  return count < 256 ? 32 : count < 1024 ? 64 : 128;
}

/// Multiplies the target in place by the reflections, or by their adjoint.
void reflect(reflection_task what, const array& packed, const array& taus, const array& target) {
  const std::int64_t count = taus.shape(-1);
  if (count == 0 || target.size() == 0) return;
  const array reflectors = from_corner(packed, 0, 0, count);
  if (count <= max_small_reflections &&
      count + std::min({count, target.shape(-1), max_panel}) <= stageable_columns(reflectors)) {
    return reflect_small(what, reflectors, taus, target);
  }
  const bool adjoint = what == reflection_task::apply_adjoint;
  const std::int64_t width = block_width(packed, count, target.shape(-1));
  const std::int64_t blocks = divide_up(count, width);
  for (std::int64_t done = 0; done < blocks; ++done) {
    const std::int64_t first = (adjoint ? done : blocks - 1 - done) * width;
    const std::int64_t end = std::min(first + width, count);
    reflect_by_products(adjoint, from_corner(packed, first, first, end), taus(ellipsis, slice(first, end)),
                        from_corner(target, first, what == reflection_task::apply_to_diagonal ? first : 0));
  }
}

/// The kernel factors a panel of every matrix, and products update the rest, until that fits the kernel too.
void factor_by_panels(const array& a, const array& taus) {
  for (std::int64_t first = 0; first < taus.shape(-1);) {
    const array rest = from_corner(a, first, first);
    if (suits_one_launch(rest)) return factor_small(rest, taus(ellipsis, slice(first, none)));
    const auto room =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(stageable_columns(rest))));
    const std::int64_t width = std::min({room, max_panel, taus.shape(-1) - first});
    const array panel = from_corner(rest, 0, 0, width);
    const array panel_taus = taus(ellipsis, slice(first, first + width));
    factor_small(panel, panel_taus);
    reflect(reflection_task::apply_adjoint, panel, panel_taus, from_corner(rest, 0, width));
    first += width;
  }
}

/// The launches for one panel take as long as cuSOLVER takes over about 24 columns of one matrix.
bool suits_panels(const array& a) {
  if (suits_one_launch(a)) return true;
  return a.device().is_gpu() && matrix_count(a) > 2 && matrix_count(a) * stageable_columns(a) >= 24;
}

array factor_by_library(const array& a, const array& taus) {
  // cuSOLVER squares the entries without scaling them first.
  const bool rescales = a.device().is_gpu();
  const array scales = rescales ? column_scales(a) : array();
  array packed = column_major_copy(rescales ? a / scales : a, a.dtype());
  const std::int64_t bytes = a.size() * itemsize(a.dtype());
  report_launch(a.device(), {bytes, bytes}, [] { return "geqrf"; });
  library_on(a.device()).qr().factor(as_batch(packed), taus);
  if (rescales) {
    const std::int64_t count = taus.shape(-1);
    const array in_r =
        expand_dims(arange(count, int32, a.device()), -1) <= arange(a.shape(-1), int32, a.device());
    array top = top_rows(packed, count);
    top *= where(in_r, scales, 1);
  }
  return packed;
}

}  // namespace

void apply_reflections(const array& packed, const array& taus, const array& target) {
  reflect(reflection_task::apply, packed, taus, target);
}

householder::householder(const array& a)
    : taus_(empty(batched(batch_shape(a), {std::min(a.shape(-2), a.shape(-1))}), a.dtype(), a.device())) {
  if (a.size() > 0 && !suits_panels(a)) {
    packed_ = factor_by_library(a, taus_);
    return;
  }
  packed_ = eval(a.copy());
  if (a.size() > 0) factor_by_panels(packed_, taus_);
}

array householder::signs(std::int64_t count) const {
  const array diagonal_of_r = real(diagonal(packed_));
  const array own = where(diagonal_of_r < 0, -1, ones_like(diagonal_of_r));
  if (count == own.shape(-1)) return own;
  const array all = ones(batched(batch_shape(packed_), {count}), own.dtype(), own.device());
  all(ellipsis, slice(own.shape(-1))) = own;
  return all;
}

array householder::r(std::int64_t rows) const {
  return eval(triu(top_rows(packed_, rows) * expand_dims(signs(rows), -1)));
}

array householder::q(std::int64_t columns) const {
  const array result = eval(eye(packed_.shape(-2), columns, 0, packed_.dtype(), packed_.device()) *
                            expand_dims(signs(columns), -2));
  reflect(reflection_task::apply_to_diagonal, packed_, taus_, result);
  return result;
}

array householder::multiply(const array& b) const {
  const array result =
      zeros(batched(batch_shape(b), {packed_.shape(-2), b.shape(-1)}), packed_.dtype(), b.device());
  top_rows(result, b.shape(-2)).assign(b * expand_dims(signs(b.shape(-2)), -1));
  apply_reflections(packed_, taus_, result);
  return result;
}

array householder::multiply_adjoint(const array& b, std::int64_t rows) const {
  const array whole = eval(b.copy());
  reflect(reflection_task::apply_adjoint, packed_, taus_, whole);
  return eval(top_rows(whole, rows) * expand_dims(signs(rows), -1));
}

array householder::determinant_terms() const {
  const array of_reflections = where(taus_ == 0, 1, -taus_ / conj(taus_));
  return of_reflections * diagonal(packed_);
}

void householder::convert(dtype type) {
  packed_ = packed_.astype(type);
  taus_ = taus_.astype(type);
}

}  // namespace ingot::detail::dense::qr
