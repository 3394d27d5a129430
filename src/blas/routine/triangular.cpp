#include "blas/routine/triangular.hpp"

#include "blas/coefficient.hpp"
#include "blas/kernel/medium_triangle.hpp"
#include "blas/product.hpp"
#include "blas/routine/arguments.hpp"
#include "blas/routine/library.hpp"
#include "fusion/compose.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"

// trmv, trsv, trmm and trsm.
namespace ingot {

using namespace detail;

namespace {

std::int64_t small_order(const array& b) { return kernel::blas::max_small_order(is_complex(b.dtype())); }

void apply(const triangular_product& work);

/// Two triangles of half the order, and a product for the block between them. One half of b, the source,
/// has a part in the other's result.
void apply_in_halves(const triangular_product& work, std::int64_t granule) {
  const halves cut(work.b.shape(-2), granule, work.lower);
  const band source = cut.columns;
  const band target = cut.rows;
  const auto apply_half = [&](band half, const operand& alpha) {
    triangular_product part = work;
    part.alpha = alpha;
    part.a = block_of(work.a, half, half);
    part.b = rows_of(work.b, half);
    apply(part);
  };
  const auto add_between = [&](const operand& alpha, const operand& beta) {
    multiply_prepared({work.operation,
                       block_of(work.a, target, source),
                       rows_of(work.b, source),
                       rows_of(work.b, target),
                       {alpha, beta},
                       {},
                       work.conjugated});
  };
  if (work.solve) {
    apply_half(source, work.alpha);
    add_between(-1, work.alpha);
    apply_half(target, 1);
  } else {
    apply_half(target, work.alpha);
    add_between(work.alpha, 1);
    apply_half(source, work.alpha);
  }
}

void conjugate_in_place(array x) {
  fuse([&] { x.assign(conj(x)); });
}

void apply_by_library(triangular_product work) {
  if (!matrix_view(work.a)) work.a = work.a.copy();
  const library_view a = matrix_view(work.a).value();
  const std::optional<library_view> b = matrix_or_vector_view(work.b);
  if (!b) {
    array target = std::exchange(work.b, work.b.copy());
    apply_by_library(work);
    target.assign(work.b);
    return;
  }
  const bool is_vector = work.b.shape(-1) == 1;
  const bool turned = a.row_major != b->row_major;
  // BLAS conjugates only what it also transposes. conj(a) b is conj(a conj(b)).
  const bool conjugate_b = work.conjugated && !turned;
  const bool scale_after = conjugate_b || is_vector;
  const routine of_vector = work.solve ? routine::trsv : routine::trmv;
  const routine of_matrix = work.solve ? routine::trsm : routine::trmm;
  if (conjugate_b) conjugate_in_place(work.b);
  // cuBLAS's trmm reads a second operand, and is slow if that is the output.
  const bool has_source = !work.solve && !is_vector && work.b.device().is_gpu();
  const array source = !has_source || !repays_a_launch(work.b) ? work.b
                       : b->row_major                          ? work.b.copy()
                                      : matrix_transpose(matrix_transpose(work.b).copy());
  call_library({.operation = work.operation,
                .kind = is_vector ? of_vector : of_matrix,
                .type = work.b.dtype(),
                .left = !b->row_major,
                .lower = work.lower != a.row_major,
                .unit_diagonal = work.unit_diagonal,
                .transposed = turned,
                .conjugated = work.conjugated && turned},
               scale_after ? 1 : work.alpha.number(), a, has_source ? matrix_view(source) : std::nullopt, 0,
               *b);
  if (conjugate_b) conjugate_in_place(work.b);
  if (scale_after) blas::scal(work.alpha, work.b);
}

/// A reduction over whole rows, which is several times as fast as cuBLAS's trmv at all but low orders.
void multiply_vector_by_rows(const triangular_product& work) {
  array x = squeeze(work.b, -1);
  const array columns = arange(x.shape(-1), int32, x.device());
  const array rows = expand_dims(columns, -1);
  array products = composed([&] {
    const array factors = expand_dims(x, -2);
    const array terms = (work.conjugated ? conj(work.a) : work.a) * factors;
    return where(rows == columns, work.unit_diagonal ? factors : terms,
                 where(work.lower ? rows > columns : rows < columns, terms, 0));
  });
  // A handle that outlived the sum would have the write to x store every product first.
  const array totals = eval(sum(std::exchange(products, {}), {.axis = -1}));
  finish_into(x, totals, {work.alpha});
}

/// Long rows of a low order go at the speed of memory through the kernel for small triangles.
bool is_long_gpu_solve(const triangular_product& work) {
  const array& b = work.b;
  return work.solve && b.device().is_gpu() && b.shape(-2) <= 64 && b.shape(-1) >= 1 << 15 &&
         b.strides().back() == 1;
}

/// cuBLAS takes a launch for every few rows, which only its solve for one vector avoids.
bool suits_medium_kernel(const triangular_product& work) {
  return work.solve && work.b.device().is_gpu() && work.b.shape(-1) > 1 && !is_long_gpu_solve(work);
}

/// alpha is a number.
void apply(const triangular_product& work) {
  const array& b = work.b;
  const std::int64_t order = b.shape(-2);
  const bool many = is_many_small(b, order);
  if (order <= small_order(b) && (many || b.device().is_gpu())) return apply_small_triangles(work);
  if (!work.solve && b.shape(-1) == 1 && repays_a_launch(b)) {
    // Halves skip a quarter of the matrix, which pays once reading it outlasts their launches.
    constexpr std::int64_t longest_row = 4096;
    return order <= longest_row ? multiply_vector_by_rows(work) : apply_in_halves(work, small_order(b));
  }
  if (suits_medium_kernel(work)) {
    const std::int64_t leaf = kernel::blas::medium_triangle::max_order(itemsize(b.dtype()));
    return order <= leaf ? solve_medium_triangles(work) : apply_in_halves(work, leaf);
  }
  if (many || is_long_gpu_solve(work) || leaves_threads_idle(b) ||
      has_fast_product(b, order / 2, b.shape(-1), order / 2))
    return apply_in_halves(work, small_order(b));
  apply_by_library(work);
}

/// Vectors that share one triangle are the columns of a matrix.
void gather_vectors(triangular_product& work) {
  if (work.b.ndim() < 3 || work.b.shape(-1) != 1 || (work.a.ndim() > 2 && work.a.shape(-3) != 1)) return;
  if (work.b.shape(-3) > max_blas_length) return;
  work.b = matrix_transpose(squeeze(work.b, -1));
  if (work.a.ndim() > 2) work.a = squeeze(work.a, -3);
}

/// The arguments have been checked, and a is on the left.
void multiply_or_solve(triangular_product work) {
  if (work.b.size() == 0) return;
  check_blas_lengths(work.operation, work.b);
  if (is_exactly(work.alpha, 0)) {
    work.b.assign(0);
    return;
  }
  gather_vectors(work);
  const operand alpha = coefficient_apart_from(work.b, work.alpha, work.b.dtype());
  const routine_input a(work.a, work.b);
  work.a = a.values();
  work.conjugated = a.conjugated();
  if (alpha.is_number()) return apply(work);
  // An alpha that the host cannot see may be 0. Applied last, it gives zeros whatever a and b held.
  work.alpha = 1;
  apply(work);
  finish_into(work.b, work.b, {alpha});
}

void of_vectors(std::string_view operation, bool solve, const array& a, const array& x,
                const blas::triangular_vector_options& options) {
  const routine_output output(operation, "x", x, 1, routine_types::blas);
  output.check_input("a", a, {x.shape(-1), x.shape(-1)});
  multiply_or_solve({operation, solve, 1, a, expand_dims(x, -1), is_lower(operation, options.triangle),
                     options.unit_diagonal});
}

void of_matrices(std::string_view operation, bool solve, const operand& alpha, const array& a, const array& b,
                 const blas::triangular_options& options) {
  const routine_output output(operation, "b", b, 2, routine_types::blas);
  const bool left = is_left(operation, options.side);
  const std::int64_t order = b.shape(left ? -2 : -1);
  output.check_input("a", a, {order, order});
  output.check_scalar("alpha", alpha);
  multiply_or_solve({operation, solve, alpha, left ? a : matrix_transpose(a), left ? b : matrix_transpose(b),
                     is_lower(operation, options.triangle) == left, options.unit_diagonal});
}

}  // namespace

void blas::trmv(const array& a, const array& x, const triangular_vector_options& options) {
  of_vectors("trmv", false, a, x, options);
}

void blas::trsv(const array& a, const array& x, const triangular_vector_options& options) {
  of_vectors("trsv", true, a, x, options);
}

void blas::trmm(const operand& alpha, const array& a, const array& b, const triangular_options& options) {
  of_matrices("trmm", false, alpha, a, b, options);
}

void blas::trsm(const operand& alpha, const array& a, const array& b, const triangular_options& options) {
  of_matrices("trsm", true, alpha, a, b, options);
}

}  // namespace ingot
