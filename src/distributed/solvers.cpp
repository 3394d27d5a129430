#include <algorithm>
#include <cmath>
#include <complex>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "distributed/operands.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/indexing.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/selection.hpp"
#include "ingot/views.hpp"
#include "parallel/failure_flag.hpp"

void ingot::detail::distributed::fail_singular(std::string_view operation, std::int64_t pivot,
                                               std::int64_t order) {
  fail<singular_error>(operation, "the matrix is singular: pivot {} of {} is zero", pivot, order);
}

namespace ingot::distributed {
namespace {

using namespace detail::distributed;
using detail::fail;

/// What an empty matrix has, so that no engine meets one.
class no_factors final : public factors {
 public:
  using factors::factors;
  void solve(std::string_view /*operation*/, const storage& /*b*/, transposition /*how*/) const override {}
};

array is_lower(const local_blocks& own) { return expand_dims(own.rows, 1) >= own.columns; }

void check_square(std::string_view operation, const region& a) {
  if (a.is_vector || a.rows != a.columns)
    fail<shape_error>(operation, "the matrix must be square, and is {}", a.shape());
}

void check_right_side(std::string_view operation, std::int64_t order, const region& b) {
  if (b.rows != order)
    fail<shape_error>(operation, "shapes ({0}, {0}) and {1} do not align", order, b.shape());
}

const char* account_of(const factor_options& options) { return options.overwrite ? "overwrite" : ""; }

/// The sum of what a place has of x. For the lower triangle, it leaves out most of the upper.
array total_of(const region& x, std::size_t place, bool reads_lower) {
  constexpr std::int64_t narrowest_strip = 512;
  const std::int64_t width =
      reads_lower ? std::max(detail::divide_up(x.columns, 8), narrowest_strip) : x.columns;
  region strip = x;
  strip.columns = std::min(width, x.columns);
  array total = sum(values_of(strip, place));
  for (std::int64_t first = width; first < x.columns; first += width) {
    strip.first_row += width;
    strip.first_column += width;
    strip.rows -= width;
    strip.columns = std::min(width, x.columns - first);
    total = std::move(total) + sum(values_of(strip, place));
  }
  return total;
}

/// Whether a place has only finite values of x, or of its lower triangle.
bool is_finite_at(const region& x, std::size_t place, bool reads_lower) {
  if (values_of(x, place).size() == 0) return true;
  // A sum is the quickest look at every value.
  if (std::isfinite(std::abs(total_of(x, place, reads_lower).item<std::complex<double>>()))) return true;
  const local_blocks own = blocks_of(x, place);
  return !detail::holds_anywhere(!isfinite(own.values) && (is_lower(own) || !reads_lower));
}

void require_finite(std::string_view operation, const region& x, bool reads_lower,
                    std::string_view otherwise) {
  for_each_place(operation, *x.whole.grid, [&](std::size_t place) {
    if (!is_finite_at(x, place, reads_lower)) fail<value_error>(operation, "{}", otherwise);
  });
}

std::string out_of_range(dtype type) {
  return fmt::format("the elimination left the range of {}; scale the system", type);
}

/// A square matrix as solvers take it. Ranks that compare NaNs may choose different pivots, and then hang.
storage for_solver(std::string_view operation, const region& a, dtype type, bool reads_lower,
                   bool overwrite) {
  const engine& grid = *a.whole.grid;
  require_finite(operation, a, reads_lower, "the matrix holds an infinity or a NaN");
  const std::int64_t side =
      std::min({a.whole.columns.block, grid.largest_block, std::max<std::int64_t>(a.rows, 1)});
  return (overwrite || grid.keeps_input ? conformed : copied)(operation, a, {side, side}, type);
}

/// A value that has left the range reaches the diagonal, and an engine may not notice.
void check_diagonal(std::string_view operation, const storage& packed, bool is_cholesky) {
  if (packed.parts.empty()) return;
  for_each_place(operation, *packed.grid, [&](std::size_t place) {
    // The reciprocal of a complex pivot adds its two parts, and is zero if that overflows.
    const int room = is_complex(packed.type) ? 2 : 1;
    const auto is_sound = [&](const array& pivots) {
      return detail::holds_everywhere(isfinite(room * pivots));
    };
    if (std::ranges::all_of(diagonal_of(packed, place), is_sound)) return;
    if (is_cholesky)
      fail<singular_error>(operation, "the matrix is not positive definite: its factor is not finite");
    fail<value_error>(operation, "{}", out_of_range(packed.type));
  });
}

std::shared_ptr<const factors> factored(std::string_view operation, const region& a, dtype type,
                                        bool is_cholesky, bool overwrite) {
  const storage work = for_solver(operation, a, type, is_cholesky, overwrite);
  if (a.rows == 0) return std::make_shared<no_factors>(work);
  std::shared_ptr<const factors> found =
      is_cholesky ? work.grid->cholesky(operation, work) : work.grid->lu(operation, work, overwrite);
  if (!is_cholesky || found->failed_at == 0) check_diagonal(operation, found->packed, is_cholesky);
  return found;
}

std::shared_ptr<const factors> checked_factors(std::string_view operation, const matrix& given,
                                               bool is_cholesky, const factor_options& options) {
  const region& a = access::region_of(given);
  agree_on(operation, {&a}, account_of(options), [&] { check_square(operation, a); });
  return factored(operation, a, a.whole.type, is_cholesky, options.overwrite);
}

matrix solved(std::string_view operation, const factors& with, const region& b,
              const factor_solve_options& options = {}) {
  const region a(with.packed);
  const auto how = options.adjoint      ? transposition::conjugate
                   : options.transposed ? transposition::plain
                                        : transposition::none;
  agree_on(operation, {&a, &b},
           how == transposition::none ? ""
           : options.adjoint          ? "adjoint"
                                      : "transposed",
           [&] {
             check_right_side(operation, a.rows, b);
             if (options.adjoint && options.transposed)
               fail<value_error>(operation, "ask for the transpose or the adjoint, not both");
             if (result_type(a.whole.type, b.whole.type) != a.whole.type)
               fail<type_error>(operation, "{} factors cannot solve for {}", a.whole.type, b.whole.type);
           });
  if (with.failed_at > 0) fail_singular(operation, with.failed_at, a.rows);
  const storage x = copied(operation, b, block_of(a), a.whole.type);
  if (b.columns > 0) with.solve(operation, x, how);
  try {
    require_finite(operation, x, false, out_of_range(x.type));
  } catch (const value_error&) {
    // What is not finite in b reaches x, so only a failure needs this look.
    require_finite(operation, b, false, "the right side holds an infinity or a NaN");
    throw;
  }
  return shaped_like(b, conformed(operation, x, block_of(b), x.type));
}

/// The Cholesky factor, with zeros above it.
storage lower_of(std::string_view operation, const factors& with) {
  const region a(with.packed);
  agree_on(operation, {&a}, {}, [] {});
  const storage packed = with.lower();
  const storage lower = allocate_together(operation, packed.grid, a.rows, a.rows, block_of(a), packed.type);
  for_each_place(operation, *packed.grid, [&](std::size_t place) {
    local_blocks own = blocks_of(lower, place);
    own.values.assign(where(is_lower(own), packed.parts[place], 0));
  });
  return lower;
}

std::pair<array, storage> spectrum(std::string_view operation, const matrix& given, bool wants_vectors,
                                   const factor_options& options) {
  const region& a = access::region_of(given);
  agree_on(operation, {&a}, account_of(options), [&] { check_square(operation, a); });
  storage work = for_solver(operation, a, a.whole.type, true, options.overwrite);
  array values = a.rows == 0 ? empty({0}, real_type(work.type), work.grid->places[0].where)
                             : work.grid->eigh(operation, work, wants_vectors);
  return {std::move(values), std::move(work)};
}

}  // namespace

matrix matmul(const matrix& a, const matrix& b) {
  const region& left = access::region_of(a);
  const region& right = access::region_of(b);
  agree_on("matmul", {&left, &right}, {}, [&] {
    if (left.is_vector || left.columns != right.rows)
      fail<shape_error>("matmul", "shapes {} and {} do not align", left.shape(), right.shape());
  });
  const dtype type = result_type(a.dtype(), b.dtype());
  const dims block{left.whole.rows.block, right.whole.columns.block};
  if (left.rows == 0 || left.columns == 0 || right.columns == 0)
    return shaped_like(right,
                       access::region_of(zeros({left.rows, right.columns}, type, a.grid(), {block})).whole);
  const auto capped = [&](const dims& sides) {
    const std::int64_t largest = left.whole.grid->largest_block_of_product;
    return dims{std::min(sides[0], largest), std::min(sides[1], largest)};
  };
  // b's columns must lie as the product's do. Otherwise a sub-matrix is used where it is.
  const auto operand = [&](const region& x, bool may_stay) {
    const dims own = capped(block_of(x));
    return may_stay && x.whole.type == type && own == block_of(x) ? x
                                                                  : region(copied("matmul", x, own, type));
  };
  const storage c =
      allocate_together("matmul", left.whole.grid, left.rows, right.columns, capped(block), type);
  const region first = operand(left, true);
  c.grid->multiply(c, first, operand(right, right.first_column == 0));
  return shaped_like(right, conformed("matmul", c, block, type));
}

lu_factorization::lu_factorization(const matrix& a, const factor_options& options)
    : factors_(checked_factors("lu_factor", a, false, options)) {}

matrix lu_factorization::solve(const matrix& b, const factor_solve_options& options) const {
  return solved("solve", *factors_, access::region_of(b), options);
}

cholesky_factorization::cholesky_factorization(const matrix& a, const factor_options& options)
    : factors_(checked_factors("cholesky_factor", a, true, options)) {
  if (factors_->failed_at > 0) {
    fail<singular_error>("cholesky_factor",
                         "the matrix is not positive definite: its leading minor of order {} is not positive",
                         factors_->failed_at);
  }
}

matrix cholesky_factorization::solve(const matrix& b) const {
  return solved("solve", *factors_, access::region_of(b));
}

matrix cholesky_factorization::l() const { return access::matrix_of(lower_of("l", *factors_)); }

matrix cholesky_factorization::inverse() const {
  const storage half = lower_of("inverse", *factors_);
  const std::int64_t n = half.rows.length;
  if (n == 0) return access::matrix_of(half);
  half.grid->invert("inverse", half);
  const storage whole = allocate_together("inverse", half.grid, n, n, block_of(half), half.type);
  half.grid->adjoint(whole, half);
  for_each_place("inverse", *half.grid, [&](std::size_t place) {
    local_blocks own = blocks_of(whole, place);
    own.values.assign(where(is_lower(own), half.parts[place], own.values));
  });
  require_finite("inverse", whole, true, out_of_range(whole.type));
  return access::matrix_of(whole);
}

matrix solve(const matrix& a, const matrix& b, const factor_options& options) {
  const region& left = access::region_of(a);
  const region& right = access::region_of(b);
  agree_on("solve", {&left, &right}, account_of(options), [&] {
    check_square("solve", left);
    check_right_side("solve", left.rows, right);
  });
  const bool overwrite = options.overwrite && left.whole.serial != right.whole.serial;
  return solved("solve", *factored("solve", left, result_type(a.dtype(), b.dtype()), false, overwrite),
                right);
}

eig_result eigh(const matrix& a, const factor_options& options) {
  const auto [values, vectors] = spectrum("eigh", a, true, options);
  return {values, access::matrix_of(vectors)};
}

array eigvalsh(const matrix& a, const factor_options& options) {
  return spectrum("eigvalsh", a, false, options).first;
}

}  // namespace ingot::distributed
