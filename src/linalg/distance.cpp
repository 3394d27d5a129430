#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "fusion/compose.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/norms.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"

namespace ingot::linalg {

using namespace detail;

namespace {

/// Up to so many coordinates are written out as one expression, which leaves room in its kernel for more.
constexpr std::int64_t most_fused_coordinates = 8;
/// More than these are read quickly as they lie.
constexpr std::int64_t most_repacked_coordinates = 16;
constexpr std::int64_t least_points_to_repack = 64;

}  // namespace

array cdist(const array& a, const array& b, const cdist_options& options) {
  constexpr const char* operation = "cdist";
  const double p = options.ord;
  if (p != 1 && p != 2 && p != inf) fail<value_error>(operation, "ord is {}, but must be 1, 2 or inf", p);
  if (a.ndim() < 2 || b.ndim() < 2 || a.shape(-1) != b.shape(-1))
    fail<shape_error>(operation, "shapes {} and {} are not rows of points with as many coordinates",
                      a.shape(), b.shape());
  broadcast(operation, dense::batch_shape(a), dense::batch_shape(b));
  require_same_device(operation, a.device(), b.device());
  const dtype type = solver_type(result_type(a.dtype(), b.dtype()));
  const array rows = expand_dims(eval(as_type(a, type)), -2);
  array columns = expand_dims(eval(as_type(b, type)), -3);
  const std::int64_t coordinates = a.shape(-1);
  // Each coordinate is read along b's points, once for every point of a.
  if (coordinates > 1 && coordinates <= most_repacked_coordinates && a.shape(-2) >= least_points_to_repack)
    columns = matrix_transpose(packed(matrix_transpose(columns), type));
  if (coordinates == 0 || coordinates > most_fused_coordinates)
    return vector_norm(rows - columns, {.axis = -1, .ord = p});
  return composed([&] {
    const auto gap = [&](std::int64_t k) { return abs(rows(ellipsis, k) - columns(ellipsis, k)); };
    array total = gap(0);
    for (std::int64_t k = 1; k < coordinates; ++k)
      total = p == 1 ? total + gap(k) : p == 2 ? hypot(total, gap(k)) : maximum(total, gap(k));
    return total;
  });
}

}  // namespace ingot::linalg
