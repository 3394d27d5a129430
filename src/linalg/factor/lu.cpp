#include "linalg/factor/lu.hpp"

#include <limits>

#include "blas/routine/call.hpp"
#include "fusion/arguments.hpp"
#include "ingot/blas.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/factor.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/backend.hpp"
#include "linalg/blocked/lu.hpp"
#include "linalg/condition.hpp"
#include "linalg/factor/backend.hpp"
#include "linalg/factor/elimination.hpp"
#include "linalg/factor/triangles.hpp"
#include "linalg/kernel/factor_growth.hpp"
#include "linalg/kernel/factor_pivots.hpp"
#include "linalg/small/small.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::dense {
namespace {

lu_parts factor_nothing(const array& a, dtype type) {
  const device where = a.device();
  return {empty(a.shape(), type, where),
          broadcast_to(arange(a.shape(1), int32, where), {a.shape(0), a.shape(1)}),
          ones({a.shape(0)}, int8, where), zeros({a.shape(0)}, int32, where)};
}

/// Matrices that are ready to be factored in place, and room for the other parts.
lu_parts parts_for(const array& packed) {
  const device where = packed.device();
  const std::int64_t count = packed.shape(0);
  return {packed, empty({count, packed.shape(1)}, int32, where), empty({count}, int8, where),
          empty({count}, int32, where)};
}

/// Calls eliminate(exchanges, codes), which factors `packed` in place as LAPACK does.
template <class Index, class Eliminate>
lu_parts factor_in_place(const array& packed, Eliminate eliminate) {
  const device where = packed.device();
  const std::int64_t count = packed.shape(0);
  const auto rows = static_cast<int>(packed.shape(1));
  const auto steps = static_cast<int>(std::min(packed.shape(1), packed.shape(2)));
  lu_parts parts = parts_for(packed);
  const array exchanges = empty({count, steps}, dtype_of<Index>, where);
  eliminate(exchanges, parts.codes);

  step call("order of rows", where);
  const kernel::dense::order_of_exchanges<Index> body{call.read<Index>(exchanges),
                                                      call.write<kernel::i32>(parts.order),
                                                      call.write<kernel::i8>(parts.sign), rows, steps};
  if (call.on_gpu()) {
    call.for_each_on_gpu(count * rows, body);
  } else {
    call.for_each_on_cpu(
        count, [body](std::int64_t item) { body.exchange_all(item); }, divide_up(default_grain, rows));
  }
  return parts;
}

template <class Index>
lu_parts factor_by_library(const array& a, dtype type, bool overwrite) {
  const array packed = matrix_transpose(working_copy(matrix_transpose(a), type, overwrite));
  const array has_nan = any(isnan(packed), {.axis = {-2, -1}});
  return factor_in_place<Index>(packed, [&](const array& exchanges, array codes) {
    library_on(a.device()).factors().getrf(packed, exchanges, codes);
    // A library's search for a pivot may pass over NaN for a zero, and cuSOLVER's then loses the NaN.
    array pivots = diagonal(packed);
    pivots.assign(
        where(expand_dims(has_nan, -1) && pivots == 0, std::numeric_limits<double>::quiet_NaN(), pivots));
    codes.assign(where(has_nan, 0, codes));
  });
}

lu_parts factor_in_panels(const array& a, dtype type, bool overwrite) {
  const array packed = working_copy(a, type, overwrite);
  return factor_in_place<kernel::i32>(packed, [&](const array& exchanges, const array& codes) {
    for (std::int64_t i = 0; i < a.shape(0); ++i) blocked_lu(packed(i), exchanges(i), codes(i));
  });
}

array has_growth(const array& packed, const array& limits) {
  const array all = as_batch(packed);
  const array flags = zeros(limits.shape(), int32, all.device());
  const std::int64_t n = all.shape(1);
  visit_blas_type(all.dtype(), [&]<class T>() {
    using check = kernel::dense::growth_check<T>;
    step call("check of growth", all.device());
    // Neighbours in memory go to one thread on the CPU, and to neighbouring threads on a GPU.
    const bool by_columns = (all.strides()[1] == 1) != call.on_gpu();
    const check body{.packed = call.read<T>(all),
                     .limits = call.read<kernel::dense::real_of<T>>(detail::packed(limits, limits.dtype())),
                     .flags = call.write<kernel::i32>(flags),
                     .item_stride = all.strides()[0],
                     .line_stride = all.strides()[by_columns ? 2 : 1],
                     .entry_stride = all.strides()[by_columns ? 1 : 2],
                     .n = n,
                     .runs = divide_up(n, check::run),
                     .by_columns = by_columns};
    if (call.on_gpu()) return call.for_each_on_gpu(flags.size() * body.runs * n, body);
    call.for_each_on_cpu(
        flags.size() * n, [=](std::int64_t i) { body.check(i / n, i % n, 0, n); },
        divide_up(default_grain, n));
  });
  return flags != 0;
}

}  // namespace

lu_parts factor_lu(const array& a, bool overwrite) {
  const dtype type = solver_type(a.dtype());
  if (a.size() == 0) return factor_nothing(a, type);
  if (is_small(a)) return small_lu(a);
  if (!a.device().is_gpu()) return factor_by_library<kernel::i32>(a, type, overwrite);
  if (suits_blocked_lu(a, type)) return factor_in_panels(a, type, overwrite);
  if (suits_batch_lu(a)) {
    lu_parts parts = parts_for(working_copy(a, type, overwrite));
    eliminate_batch(parts);
    return parts;
  }
  return factor_by_library<kernel::i64>(a, type, overwrite);
}

lu_parts with_batch(const lu_parts& parts, const dims& batch) {
  const std::int64_t rows = parts.packed.shape(1);
  return {reshape(parts.packed, batched(batch, {rows, parts.packed.shape(2)})),
          reshape(parts.order, batched(batch, {rows})), reshape(parts.sign, batch),
          reshape(parts.codes, batch)};
}

array solve_lu(const array& packed, const array& order, const array& b, bool transposed) {
  const array x = transposed ? b.copy() : rows_in_order(b, order);
  const array triangles = transposed ? matrix_transpose(packed) : packed;
  blas::trsm(1, triangles, x, {.unit_diagonal = !transposed});
  blas::trsm(1, triangles, x, {.triangle = triangle::upper, .unit_diagonal = transposed});
  return transposed ? rows_in_order(x, inverse_order(order)) : x;
}

}  // namespace ingot::detail::dense

namespace ingot::linalg {

using namespace detail;
using namespace detail::dense;

lu_factorization::lu_factorization(const array& a, const lu_options& options) {
  require_matrices("lu_factor", a);
  const auto factor = [&](const array& matrices, bool overwrite) {
    const lu_parts parts = with_batch(factor_lu(as_batch(matrices), overwrite), batch_shape(a));
    packed_ = parts.packed;
    codes_ = parts.codes;
    order_ = parts.order;
    sign_ = parts.sign;
  };
  const auto failed = [&](const array& limits) { return has_growth(packed_, limits); };
  factor_guarded(as_type(a, solver_type(a.dtype())), options.overwrite,
                 {std::identity(), one_norm, factor, failed});
}

array lu_factorization::l() const { return unit_lower(packed_(ellipsis, slice(packed_.shape(-2)))); }

array lu_factorization::u() const {
  return unscaled(triu(packed_(ellipsis, slice(packed_.shape(-1)), slice())));
}

array lu_factorization::perm() const { return order_.astype(int64); }

array lu_factorization::solutions(const array& b, bool transposed) const {
  return solve_lu(packed_, order_, b, transposed);
}

array lu_factorization::determinant_terms() const {
  const array pivots = diagonal(packed_);
  const array is_first = arange(pivots.shape(-1), int32, pivots.device()) == 0;
  return where(is_first && expand_dims(sign_, -1) < 0, -pivots, pivots);
}

}  // namespace ingot::linalg
