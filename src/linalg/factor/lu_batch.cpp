#include "blas/routine/call.hpp"
#include "blas/routine/library.hpp"
#include "ingot/creation.hpp"
#include "linalg/factor/lu.hpp"
#include "linalg/factor/teams.hpp"
#include "linalg/kernel/factor_lu_panel.hpp"

// Recursive LU of a whole batch at once: every launch covers all the matrices.
namespace ingot::detail::dense {
namespace {

using kernel::dense::lu_panel;

/// Brings these later columns up to date with some that have been eliminated.
void update(const array& a, band done, band columns) {
  const array top = block_of(a, done, columns);
  blas::trsm(1, block_of(a, done, done), top, {.unit_diagonal = true});
  const band below{done.first + done.count, a.shape(1) - done.first - done.count};
  blas::gemm(-1, block_of(a, below, done), top, 1, block_of(a, below, columns));
}

template <class T>
void eliminate(const lu_parts& parts, band columns) {
  const array& a = parts.packed;
  if (columns.count > lu_panel<T>::max_width) {
    const halves cut(columns.count, lu_panel<T>::max_width, true);
    const band left{columns.first, cut.columns.count};
    const band right{columns.first + left.count, cut.rows.count};
    eliminate<T>(parts, left);
    update(a, left, right);
    return eliminate<T>(parts, right);
  }
  step call("panel of an LU factorisation", a.device());
  launch_teams(call,
               lu_panel<T>{call.write<T>(a), call.write<kernel::i32>(parts.order),
                           call.write<kernel::i8>(parts.sign), call.write<kernel::i32>(parts.codes),
                           static_cast<int>(a.shape(1)), static_cast<int>(a.shape(2)),
                           static_cast<int>(columns.first), static_cast<int>(columns.count)},
               a.shape(0), a.shape(1) - columns.first);
}

}  // namespace

bool suits_batch_lu(const array& a) {
  return a.device().is_gpu() && a.shape(0) > 1 && a.shape(1) <= lu_panel<float>::threads;
}

void eliminate_batch(const lu_parts& parts) {
  const array& a = parts.packed;
  const band square{0, std::min(a.shape(1), a.shape(2))};
  visit_blas_type(a.dtype(), [&]<class T>() { eliminate<T>(parts, square); });
  update(a, square, {square.count, a.shape(2) - square.count});
}

}  // namespace ingot::detail::dense
