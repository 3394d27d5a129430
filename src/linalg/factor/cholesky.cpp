#include "linalg/factor/cholesky.hpp"

#include <cstring>

#include "blas/hopper/gpu.hpp"
#include "blas/routine/library.hpp"
#include "core/gpu_runtime.hpp"
#include "fusion/arguments.hpp"
#include "ingot/blas.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/factor.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/backend.hpp"
#include "linalg/factor/backend.hpp"
#include "linalg/factor/triangles.hpp"
#include "linalg/small/small.hpp"
#include "linalg/status.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::dense {
namespace {

/// The height of the bands in which a triangle is copied.
constexpr std::int64_t block_order = 2048;
/// From this order, Ingot's quicker single-precision product outweighs cuSOLVER's better overlap.
constexpr std::int64_t min_blocked_order = 5120;
/// Products leave so many free for the factorisation that runs beside them.
constexpr int corner_multiprocessors = 8;

void mark_failures(const array& a, const array& codes) {
  array pivots = diagonal(a);
  const array places = arange(1, a.shape(1) + 1, 1, int32, a.device());
  pivots.assign(where(places == expand_dims(codes, -1), inf, real(pivots)));
}

/// Copies lower triangles, with as little as it can of the upper ones. `to` may be the transpose of `from`.
void copy_lower(const array& from, const array& to, bool clears_upper) {
  const std::int64_t n = to.shape(1);
  for (std::int64_t first = 0; first < n; first += block_order) {
    const band own{first, std::min(block_order, n - first)};
    const band before{0, first};
    block_of(to, own, own).assign(tril(block_of(from, own, own)));
    if (first == 0) continue;
    block_of(to, own, before).assign(block_of(from, own, before));
    if (clears_upper) block_of(to, before, own).assign(0);
  }
}

bool suits_copy_by_rows(const array& from, const array& to) {
  return !to.device().is_gpu() && from.dtype() == to.dtype() && from.strides()[2] == 1 &&
         to.strides()[2] == 1;
}

/// The same on the CPU, with zeros above. `to` may be `from`.
void copy_lower_by_rows(const array& from, const array& to) {
  step call("copy lower triangles", cpu);
  const auto* const source = call.read<std::byte>(from);
  auto* const target = call.write<std::byte>(to);
  const std::int64_t n = to.shape(1);
  const std::int64_t size = itemsize(to.dtype());
  const auto copy_row = [&](std::int64_t index) {
    const std::int64_t row = index % n;
    const auto offset = [&](const array& x) {
      return (index / n * x.strides()[0] + row * x.strides()[1]) * size;
    };
    std::memmove(target + offset(to), source + offset(from), (row + 1) * size);
    std::memset(target + offset(to) + (row + 1) * size, 0, (n - row - 1) * size);
  };
  // Threads that are woken go on spinning beside LAPACK's own, which costs more than a second one saves.
  const std::int64_t rows = to.shape(0) * n;
  call.for_each_on_cpu(rows, copy_row,
                       to.shape(0) == 1 && cpu_threads() <= 2 ? rows : divide_up(default_grain, n));
}

// The rest write the lower factors of a's lower triangles to l, which may be a, with zeros above
// them. A matrix's first minor that is not positive leaves the first NaN or infinity on its diagonal.

void factor_by_library(const array& a, array l) {
  // cuSOLVER takes half as long again on a row-major lower triangle, so the work is done in the other one.
  const bool turned = l.device().is_gpu() && l.strides()[1] != 1;
  const array work = turned ? matrix_transpose(l) : l;
  if (turned) {
    copy_lower(a, work, false);
  } else if (suits_copy_by_rows(a, l)) {
    copy_lower_by_rows(a, l);
  } else {
    l.assign(tril(a));
  }
  if (is_complex(l.dtype())) diagonal(l).assign(real(diagonal(l)));
  const array info = empty({l.shape(0)}, int32, l.device());
  library_on(l.device()).factors().potrf(work, info);
  if (turned) copy_lower(work, l, true);
  mark_failures(l, info);
}

void factor_small(const array& a, array l) {
  const small_result done = small_cholesky(a, false, false);
  l.assign(where(reshape(done.codes, {-1, 1, 1}) == 0, done.values, 0));
  mark_failures(l, done.codes);
}

/// In place, with launches that cover the whole batch.
void factor_in_halves(const array& l) {
  const std::int64_t n = l.shape(1);
  if (n <= kernel::small::max_order) return (is_small(l) ? factor_small : factor_by_library)(l, l);
  const auto [bottom, top] = halves(n, kernel::small::max_order, true);
  const array corner = block_of(l, top, top);
  const array between = block_of(l, bottom, top);
  factor_in_halves(corner);
  blas::trsm(1, adjoint_of(corner), between, {.side = side::right, .triangle = triangle::upper});
  blas::herk(-1, between, 1, block_of(l, bottom, bottom));
  factor_in_halves(block_of(l, bottom, bottom));
}

/// In place, one band of columns at a time, each updated by one long product. The corner of a band is a chain
/// of short steps, so it has memory of its own and is factored on a second stream meanwhile.
void factor_looking_left(const array& l) {
  const std::int64_t n = l.shape(1);
  const std::int64_t width = n < 10240 ? 2048 : 1024;
  const device gpu = l.device();
  const bool overlaps = gpu.is_gpu() && current_queue(gpu).recording == nullptr;
  const stream side = overlaps ? urgent_stream(gpu) : current_stream(gpu);
  for (std::int64_t first = 0; first < n; first += width) {
    const band before{0, first};
    const band own{first, std::min(width, n - first)};
    const band below{first + own.count, n - first - own.count};
    const auto done = [&] { return adjoint_of(block_of(l, own, before)); };
    const array corner = matrix_transpose(matrix_transpose(block_of(l, own, own)).copy());
    if (first > 0) blas::gemm(-1, block_of(l, own, before), done(), 1, corner);
    {
      const stream_scope scope(side);
      factor_by_library(corner, corner);
    }
    if (first > 0) {
      const spared_multiprocessors room(overlaps ? corner_multiprocessors : 0);
      blas::gemm(-1, block_of(l, below, before), done(), 1, block_of(l, below, own));
    }
    block_of(l, own, own).assign(corner);
    blas::trsm(1, adjoint_of(corner), block_of(l, below, own),
               {.side = side::right, .triangle = triangle::upper});
  }
}

void factor_into(const array& a, array l) {
  const std::int64_t n = l.shape(1);
  const bool many = l.device().is_gpu() && is_many_small(l, n);
  if (!many && !(n >= min_blocked_order && has_fast_product(l, n, n, n))) return factor_by_library(a, l);
  l.assign(tril(a));
  many ? factor_in_halves(l) : factor_looking_left(l);
}

}  // namespace

cholesky_parts factor_cholesky(const array& a, bool upper, bool overwrite) {
  if (is_small(a)) {
    const small_result done = small_cholesky(a, upper, false);
    return {done.values, done.codes};
  }
  const dtype type = solver_type(a.dtype());
  const array factor = works_in_place(a, type, overwrite) ? a : empty(a.shape(), type, a.device());
  // The transpose of a Hermitian matrix is its conjugate, whose lower factor is the transpose of u.
  if (a.size() > 0) factor_into(upper ? matrix_transpose(a) : a, upper ? matrix_transpose(factor) : factor);
  return {factor, first_flagged(!isfinite(diagonal(factor)))};
}

array invert_cholesky(const array& l) {
  const array identity = eye(l.shape(-1), l.dtype(), l.device());
  const array inverse = broadcast_to(identity, l.shape()).copy();
  blas::trsm(1, l, inverse);
  const array half = empty_like(inverse);
  blas::herk(1, adjoint_of(inverse), 0, half);
  return eval(tril(half) + triu(adjoint_of(half), 1));
}

}  // namespace ingot::detail::dense

namespace ingot::linalg {

using namespace detail;
using namespace detail::dense;

namespace {

/// The parts have a's batch axes.
cholesky_parts checked_cholesky(const char* operation, const array& a, const cholesky_options& options) {
  const dims batch = batch_shape(a);
  if (is_small(a)) {
    const small_result done = small_cholesky(a, options.upper, options.status == nullptr);
    if (!done.succeeded)
      settle_status(operation, done.codes, batch, options.status, breakdown::minor_not_positive);
    return {done.values, done.codes};
  }
  const cholesky_parts parts = factor_cholesky(as_batch(a), options.upper, options.overwrite);
  settle_status(operation, parts.codes, batch, options.status, breakdown::minor_not_positive);
  return {reshape(parts.factor, a.shape()), reshape(parts.codes, batch)};
}

}  // namespace

array cholesky(const array& a, const cholesky_options& options) {
  require_square("cholesky", a);
  return checked_cholesky("cholesky", a, options).factor;
}

cholesky_factorization::cholesky_factorization(const array& a, const cholesky_options& options) {
  require_square("cholesky_factor", a);
  norm_ = one_norm_from_lower(as_type(options.upper ? matrix_transpose(a) : a, solver_type(a.dtype())), true);
  const cholesky_parts parts = checked_cholesky("cholesky_factor", a, options);
  packed_ = options.upper ? matrix_transpose(parts.factor) : parts.factor;
  if (options.upper && is_complex(a.dtype())) packed_ = eval(conj(packed_));
  // The caller may write to the status that it was given.
  codes_ = parts.codes.copy();
  is_definite_ = true;
  is_checked_ = options.status == nullptr;
}

array cholesky_factorization::l() const { return packed_.copy(); }

array cholesky_factorization::u() const { return adjoint_of(packed_).copy(); }

array cholesky_factorization::solutions(const array& b, bool transposed) const {
  const bool is_real = !is_complex(packed_.dtype());
  const array x = b.copy();
  const array turned = matrix_transpose(packed_);
  blas::trsm(1, is_real || !transposed ? packed_ : conj(packed_), x);
  blas::trsm(1, is_real || transposed ? turned : conj(turned), x, {.triangle = triangle::upper});
  return x;
}

array cholesky_factorization::determinant_terms() const {
  return concat({diagonal(packed_), diagonal(packed_)}, -1);
}

}  // namespace ingot::linalg
