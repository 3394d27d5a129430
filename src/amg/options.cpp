#include "amg/hierarchy.hpp"
#include "core/fail.hpp"
#include "direct/measure.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "parallel/failure_flag.hpp"

namespace ingot::detail::amg {
namespace {

using ingot::sparse::smoother;

void require(bool holds, std::string_view rule) {
  if (!holds) fail<value_error>(operation, "{}", rule);
}

void check_ranges(const amg_options& o) {
  const auto is_share = [](std::optional<double> x) { return !x || (*x >= 0 && *x <= 1); };
  require(is_share(o.strength), "strength must be from 0 to 1");
  require(is_share(o.truncation), "truncation must be from 0 to 1");
  require(o.aggressive_levels >= 0, "aggressive_levels must not be negative");
  require(o.max_weights.value_or(0) >= 0, "max_weights must not be negative");
  require(o.block_size >= 1 && o.block_size <= 64, "block_size must be from 1 to 64");
  require(o.sweeps_before >= 0 && o.sweeps_after >= 0 && (o.sweeps_before > 0 || o.sweeps_after > 0),
          "sweeps_before and sweeps_after must not be negative, nor both 0");
  require(o.degree.value_or(1) >= 1 && o.degree.value_or(1) <= 32, "degree must be from 1 to 32");
  require(o.weight.value_or(1) > 0 && o.weight.value_or(1) < 2, "weight must be between 0 and 2");
  require(o.max_levels >= 1, "max_levels must be at least 1");
  require(o.coarse_size >= 1, "coarse_size must be at least 1");
}

void check_uses(const csr& a, const amg_options& o) {
  if (is_classical(o.coarsening)) {
    require(!is_complex(a.type()), "a complex matrix needs one of the aggregations");
    require(!o.near_null_space, "near_null_space is for the aggregations");
    require(o.block_size == 1 || o.smoother == smoother::block_jacobi,
            "block_size is for the aggregations and block_jacobi");
  } else {
    require(!o.interpolation && !o.truncation && !o.max_weights,
            "interpolation, truncation and max_weights are for the classical coarsenings");
    require(o.smoother != smoother::cf_jacobi, "cf_jacobi needs a classical coarsening");
    if (a.rows() % o.block_size != 0) {
      fail<shape_error>(operation, "{} rows do not make whole blocks of {}", a.rows(), o.block_size);
    }
  }
  require(!o.interpolation || o.interpolation == ingot::sparse::interpolation::multipass ||
              o.aggressive_levels < o.max_levels - 1,
          "aggressive levels take only multipass interpolation, and there are no others");
  const amg_options plain;
  require(
      o.max_levels > 1 || (o.coarsening == plain.coarsening && o.smoother == plain.smoother &&
                           o.aggressive_levels == 0 && o.block_size == 1 && o.sweeps_before == 1 &&
                           o.sweeps_after == 1 && !o.strength && !o.near_null_space && !o.degree && !o.cycle),
      "one level is a direct solve, with no coarsening, smoother or cycle");
  const bool is_polynomial = o.smoother == smoother::chebyshev || o.smoother == smoother::polynomial;
  require(is_polynomial || !o.degree, "degree is for the smoothers chebyshev and polynomial");
  require(!is_polynomial || !o.weight, "the smoothers chebyshev and polynomial take no weight");
  require(o.smoother != smoother::block_jacobi || o.block_size > 1,
          "block_jacobi needs a block_size above 1");
  require(o.single_precision != false || a.type() != direct::single_type(a.type()),
          "a single-precision matrix has single-precision levels");
}

void check_near_null_space(const csr& a, const array& vectors) {
  constexpr std::int64_t most = 64;
  if (vectors.ndim() < 1 || vectors.ndim() > 2 || vectors.shape(0) != a.rows() ||
      (vectors.ndim() == 2 && (vectors.shape(1) < 1 || vectors.shape(1) > most))) {
    fail<shape_error>(operation, "near_null_space has shape {}, but needs {} rows and from 1 to {} columns",
                      vectors.shape(), a.rows(), most);
  }
  require_same_device(operation, a.where(), vectors.device());
  if (is_complex(vectors.dtype()) && !is_complex(a.type())) {
    fail<type_error>(operation, "the near null space of a real matrix must be real");
  }
  require(holds_everywhere(isfinite(vectors)), "near_null_space holds an infinity or a NaN");
  require(a.rows() == 0 || holds_everywhere(any(vectors != 0, {.axis = 0})),
          "near_null_space has a column of zeros");
}

}  // namespace

void check_options(const csr& a, const amg_options& options) {
  if (a.rows() != a.cols())
    fail<shape_error>(operation, "the matrix is {} x {}, not square", a.rows(), a.cols());
  check_ranges(options);
  check_uses(a, options);
  if (options.near_null_space) check_near_null_space(a, *options.near_null_space);
}

}  // namespace ingot::detail::amg
