#include "blas/coefficient.hpp"
#include "blas/cpu/symmetric_vector.hpp"
#include "blas/product.hpp"
#include "blas/routine/arguments.hpp"
#include "blas/routine/library.hpp"
#include "fusion/arguments.hpp"
#include "fusion/compose.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/views.hpp"

// symv, hemv, symm and hemm.
namespace ingot {

using namespace detail;

namespace {

/// c = alpha a b + beta c, where one triangle of a stands for the whole.
struct symmetric_product {
  std::string_view operation;
  operand alpha;
  array a;
  array b;
  operand beta;
  array c;
  bool lower;
  bool hermitian;
  bool conjugated = false;
};

/// Both triangles of a.
array whole_matrix(const symmetric_product& work) {
  const array a = distinct_items(work.a);
  const array columns = arange(a.shape(-1), int32, a.device());
  const array rows = expand_dims(arange(a.shape(-1), int32, a.device()), -1);
  return composed([&] {
    const array given = work.lower ? rows >= columns : rows <= columns;
    if (!work.hermitian) return where(given, a, matrix_transpose(a));
    return where(rows == columns, real(a), where(given, a, conj(matrix_transpose(a))));
  });
}

/// Whether what BLAS would read is the conjugate of what is meant, as a Hermitian matrix's transpose is.
bool is_seen_conjugated(const symmetric_product& work, const library_view& a, bool row_major_c) {
  return work.conjugated != (work.hermitian && a.row_major != row_major_c);
}

/// False, with nothing done, unless BLAS can take the arguments as they are.
bool try_library(const symmetric_product& work) {
  const std::optional<library_view> a = matrix_view(work.a);
  const std::optional<library_view> b = matrix_or_vector_view(work.b);
  const std::optional<library_view> c = matrix_or_vector_view(work.c);
  if (!a || !b || !c || b->row_major != c->row_major || is_seen_conjugated(work, *a, c->row_major))
    return false;
  if (b->leading < 0 || c->leading < 0 || !work.alpha.is_number() || !work.beta.is_number()) return false;
  call_library({.operation = work.operation,
                .kind = work.c.shape(-1) == 1 ? routine::symv : routine::symm,
                .type = work.c.dtype(),
                .hermitian = work.hermitian,
                .left = !c->row_major,
                .lower = work.lower != a->row_major},
               work.alpha.number(), *a, b, work.beta.number(), *c);
  return true;
}

/// For vectors, which cost less to copy than the matrix does. conj(a) x is conj(a conj(x)).
bool try_library_on_copies(const symmetric_product& work) {
  const std::optional<library_view> a = matrix_view(work.a);
  if (!a || work.c.shape(-1) != 1) return false;
  const bool conjugate = is_seen_conjugated(work, *a, false);
  symmetric_product plain = work;
  plain.alpha = 1;
  plain.beta = 0;
  plain.conjugated = work.conjugated != conjugate;
  plain.b = conjugate ? conj(work.b) : work.b.copy();
  plain.c = empty_like(work.c);
  if (!try_library(plain)) return false;
  finish_into(work.c, conjugate ? conj(plain.c) : plain.c, {work.alpha, work.beta});
  return true;
}

void add_product(const symmetric_product& work);

/// Two symmetric matrices of half the order, and a product for each block between them.
void add_product_in_halves(const symmetric_product& work) {
  const auto [rows, columns] = halves(work.c.shape(-2), 64, work.lower);
  for (const band half : {columns, rows}) {
    symmetric_product part = work;
    part.a = block_of(work.a, half, half);
    part.b = rows_of(work.b, half);
    part.c = rows_of(work.c, half);
    add_product(part);
  }
  const array between = block_of(work.a, rows, columns);
  multiply_prepared({work.operation,
                     between,
                     rows_of(work.b, columns),
                     rows_of(work.c, rows),
                     {work.alpha, 1},
                     {},
                     work.conjugated});
  multiply_prepared({work.operation,
                     matrix_transpose(between),
                     rows_of(work.b, rows),
                     rows_of(work.c, columns),
                     {work.alpha, 1},
                     {},
                     work.conjugated != work.hermitian});
}

void add_product(const symmetric_product& work) {
  const array& c = work.c;
  const std::int64_t order = c.shape(-2);
  const bool is_real_vector = !c.device().is_gpu() && !is_complex(c.dtype()) && c.size() == order;
  // OpenBLAS's symv is quicker to start, but slower to run.
  if (is_real_vector && (order >= 200 || !matrix_view(work.a))) {
    const array product =
        symmetric_times_vector(reshape(work.a, {order, order}), work.lower, reshape(work.b, {order}));
    return finish_into(c, reshape(product, c.shape()), {work.alpha, work.beta});
  }
  const bool many = is_many_small(c, order);
  if (!many && leaves_threads_idle(c)) return add_product_in_halves(work);
  // On a GPU a product is the quicker, but both triangles are too much to store for a few columns.
  const bool is_wide = repays_a_launch(c) && 8 * c.shape(-1) >= order;
  const bool as_product = many || is_wide || has_fast_product(c, order, c.shape(-1), order);
  if (!as_product && (try_library(work) || try_library_on_copies(work))) return;
  multiply_into(
      {work.operation, whole_matrix(work), work.b, c, {work.alpha, work.beta}, {}, work.conjugated});
}

/// The arguments have been checked, and a is on the left.
void multiply_symmetric(symmetric_product work) {
  const array& c = work.c;
  if (c.size() == 0) return;
  check_blas_lengths(work.operation, c);
  if (is_exactly(work.alpha, 0)) return finish_into(c, c, {0, work.beta});
  const dtype type = c.dtype();
  const routine_input a(work.a, c);
  work.a = a.values();
  work.conjugated = a.conjugated();
  work.hermitian = work.hermitian && is_complex(type);
  work.b = apart_from(c, as_type(work.b, type));
  work.alpha = coefficient_apart_from(c, work.alpha, type);
  work.beta = coefficient_apart_from(c, work.beta, type);
  add_product(work);
}

void of_vectors(std::string_view operation, bool hermitian, const operand& alpha, const array& a,
                const array& x, const operand& beta, const array& y, const blas::triangle_options& options) {
  const routine_output output(operation, "y", y, 1, routine_types::blas);
  output.check_input("a", a, {y.shape(-1), y.shape(-1)});
  output.check_input("x", x, {y.shape(-1)});
  output.check_scalar("alpha", alpha);
  output.check_scalar("beta", beta);
  multiply_symmetric({operation, alpha, a, expand_dims(x, -1), beta, expand_dims(y, -1),
                      is_lower(operation, options.triangle), hermitian});
}

void of_matrices(std::string_view operation, bool hermitian, const operand& alpha, const array& a,
                 const array& b, const operand& beta, const array& c,
                 const blas::symmetric_options& options) {
  const routine_output output(operation, "c", c, 2, routine_types::blas);
  const bool left = is_left(operation, options.side);
  const std::int64_t order = c.shape(left ? -2 : -1);
  output.check_input("a", a, {order, order});
  output.check_input("b", b, {c.shape(-2), c.shape(-1)});
  output.check_scalar("alpha", alpha);
  output.check_scalar("beta", beta);
  const auto facing = [&](const array& x) { return left ? x : matrix_transpose(x); };
  multiply_symmetric({operation, alpha, facing(a), facing(b), beta, facing(c),
                      is_lower(operation, options.triangle) == left, hermitian});
}

}  // namespace

void blas::symv(const operand& alpha, const array& a, const array& x, const operand& beta, const array& y,
                const triangle_options& options) {
  of_vectors("symv", false, alpha, a, x, beta, y, options);
}

void blas::hemv(const operand& alpha, const array& a, const array& x, const operand& beta, const array& y,
                const triangle_options& options) {
  of_vectors("hemv", true, alpha, a, x, beta, y, options);
}

void blas::symm(const operand& alpha, const array& a, const array& b, const operand& beta, const array& c,
                const symmetric_options& options) {
  of_matrices("symm", false, alpha, a, b, beta, c, options);
}

void blas::hemm(const operand& alpha, const array& a, const array& b, const operand& beta, const array& c,
                const symmetric_options& options) {
  of_matrices("hemm", true, alpha, a, b, beta, c, options);
}

}  // namespace ingot
