#include <complex>

#include "blas/coefficient.hpp"
#include "blas/kernel/write_triangle.hpp"
#include "blas/product.hpp"
#include "blas/routine/arguments.hpp"
#include "blas/routine/library.hpp"
#include "core/fail.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/views.hpp"
#include "parallel/step.hpp"

// syrk, herk, syr2k and her2k.
namespace ingot {

using namespace detail;

namespace {

using kernel::blas::addend;

/// Up to this order, a whole product costs less than the launches that would spare half of it.
constexpr std::int64_t max_whole_order = 128;
/// The same for a few matrices on a GPU, which smaller products do not fill.
constexpr std::int64_t max_lone_gpu_order = 2048;
/// The multiply-adds, counting both triangles, that are not worth more than one of the CPU's threads.
constexpr std::int64_t max_serial_work = 1 << 22;
/// cuBLAS's syrk never cuts the inner axis, so it leaves a GPU idle if that is so many times the order.
constexpr std::int64_t deep_ratio = 16;

struct factor {
  array values;
  bool conjugated;
};

/// One triangle of c = alpha a b' + beta c. Unless b is just a, the transpose of the first term is added too.
/// If it is Hermitian, each transpose is conjugated.
struct rank_update {
  std::string_view operation;
  operand alpha;
  factor a;
  factor b;
  operand beta;
  array c;
  bool two_terms;
  bool lower;
  bool hermitian;
};

operand conjugate_of(const operand& x) {
  if (!x.is_number()) return conj(x.values());
  return std::complex<double>(x.number().real(), -x.number().imag());
}

/// The same update, written for the transpose of c.
rank_update transposed(rank_update work) {
  work.c = matrix_transpose(work.c);
  work.lower = !work.lower;
  if (!work.hermitian) return work;
  std::swap(work.a, work.b);
  for (factor* each : {&work.a, &work.b}) each->conjugated = !each->conjugated;
  return work;
}

/// The triangle becomes beta c plus what is added.
void write_triangle(const rank_update& work, addend added, const array& sums) {
  const array& c = work.c;
  const std::int64_t order = c.shape(-1);
  visit_blas_type(c.dtype(), [&]<class T>() {
    step call("one triangle of a rank update", c.device());
    constexpr std::int64_t height = kernel::blas::write_triangle<T>::height;
    const std::int64_t width = call.on_gpu() ? 1 : order;
    const kernel::blas::write_triangle<T> body{
        .c = call.write<T>(c),
        .sums = call.read<T>(sums),
        .given_beta = kernel_number(work.operation, work.beta, c.dtype(), current_queue(c.device())),
        .row_stride = c.strides()[c.ndim() - 2],
        .column_stride = c.strides().back(),
        .order = order,
        .width = width,
        .tiles_down = divide_up(order, height),
        .tiles_across = order / width,
        .added = added,
        .lower = work.lower,
        .hermitian = work.hermitian,
        .items = pair_axes(c, sums, 2)};
    call.for_each(matrix_count(c) * body.tiles_down * body.tiles_across, body,
                  divide_up(default_grain, height * width));
  });
}

/// into = alpha x y' + beta into, for these rows of x and of y.
void multiply_rows(const rank_update& work, const factor& x, band rows, const factor& y, band columns,
                   const array& into, epilogue finish) {
  multiply_prepared({work.operation,
                     rows_of(x.values, rows),
                     matrix_transpose(rows_of(y.values, columns)),
                     into,
                     std::move(finish),
                     {},
                     x.conjugated,
                     y.conjugated != work.hermitian});
}

void update_by_whole_product(const rank_update& work) {
  const array sums = empty_like(work.c);
  const band all{0, sums.shape(-1)};
  multiply_rows(work, work.a, all, work.b, all, sums, {work.alpha});
  write_triangle(work, work.two_terms ? addend::mirrored_sums : addend::sums, sums);
}

void update(const rank_update& work);

/// Two triangles of half the order, and a product for the block between them.
void update_in_halves(const rank_update& work) {
  const auto [rows, columns] = halves(work.c.shape(-1), max_whole_order / 2, work.lower);
  for (const band half : {columns, rows}) {
    rank_update part = work;
    part.a.values = rows_of(work.a.values, half);
    part.b.values = rows_of(work.b.values, half);
    part.c = block_of(work.c, half, half);
    update(part);
  }
  const array between = block_of(work.c, rows, columns);
  multiply_rows(work, work.a, rows, work.b, columns, between, {work.alpha, work.beta});
  if (!work.two_terms) return;
  multiply_rows(work, work.b, rows, work.a, columns, between,
                {work.hermitian ? conjugate_of(work.alpha) : work.alpha, 1});
}

/// BLAS takes a column-major factor as it is, and a row-major one transposed: in a Hermitian update,
/// conjugated too.
std::optional<library_view> factor_view(const rank_update& work, const factor& x) {
  const std::optional<library_view> view = matrix_view(x.values);
  return view && x.conjugated == (work.hermitian && view->row_major) ? view : std::nullopt;
}

factor column_major_copy(const factor& x) {
  const array rows = matrix_transpose(x.values);
  return {matrix_transpose(x.conjugated ? conj(rows) : rows.copy()), false};
}

/// BLAS can take c, in one order or the other.
void update_by_library(rank_update work) {
  library_view c = matrix_view(work.c).value();
  if (c.row_major) work = transposed(std::move(work));
  c.row_major = false;
  std::optional<library_view> a = factor_view(work, work.a);
  std::optional<library_view> b = work.two_terms ? factor_view(work, work.b) : std::nullopt;
  if (!a || (work.two_terms && (!b || a->row_major != b->row_major))) {
    const auto replace = [&](factor& x, std::optional<library_view>& view) {
      if (view && !view->row_major) return;
      x = column_major_copy(x);
      view = library_view{&x.values, static_cast<int>(x.values.shape(-2)), false};
    };
    replace(work.a, a);
    if (work.two_terms) replace(work.b, b);
  }
  call_library({.operation = work.operation,
                .kind = work.two_terms ? routine::syr2k : routine::syrk,
                .type = work.c.dtype(),
                .hermitian = work.hermitian,
                .lower = work.lower,
                .transposed = a.value().row_major,
                .conjugated = work.a.conjugated,
                .k = static_cast<int>(work.a.values.shape(-1))},
               work.alpha.number(), a.value(), b, work.beta.number(), c);
}

/// Whether one library call keeps the device busy. OpenBLAS's runs on one thread.
bool suits_library(const rank_update& work) {
  const array& c = work.c;
  const std::int64_t order = c.shape(-1);
  const std::int64_t depth = work.a.values.shape(-1);
  if (is_many_small(c, order) || has_fast_product(c, order, order, depth)) return false;
  // One whole product and its mirror image are no more work than two terms of a triangle, and fill it better.
  if (c.device().is_gpu()) return depth < deep_ratio * order && !(work.two_terms && repays_a_launch(c));
  return has_matrix_for_each_thread(c) || order * order < max_serial_work / depth;
}

void update(const rank_update& work) {
  const array& c = work.c;
  const std::int64_t order = c.shape(-1);
  if (work.alpha.is_number() && work.beta.is_number() && matrix_view(c) && suits_library(work))
    return update_by_library(work);
  const bool lone_on_gpu = c.device().is_gpu() && !is_many_small(c, order);
  if (order > (lone_on_gpu ? max_lone_gpu_order : max_whole_order)) return update_in_halves(work);
  // write_triangle runs along rows.
  const bool by_columns = std::abs(c.strides().back()) > std::abs(c.strides()[c.ndim() - 2]);
  update_by_whole_product(by_columns ? transposed(work) : work);
}

/// b is null for a single term.
void check_and_update(std::string_view operation, bool hermitian, const operand& alpha, const array& a,
                      const array* b, const operand& beta, const array& c,
                      const blas::triangle_options& options) {
  const routine_output output(operation, "c", c, 2, routine_types::blas);
  if (c.shape(-2) != c.shape(-1))
    fail<shape_error>(operation, "c must be square, not of shape {}", c.shape());
  require_rank(operation, "a", a, 2);
  const dims lengths{c.shape(-1), a.shape(-1)};
  output.check_input("a", a, lengths);
  if (b != nullptr) output.check_input("b", *b, lengths);
  hermitian&& b == nullptr ? output.check_real_scalar("alpha", alpha) : output.check_scalar("alpha", alpha);
  hermitian ? output.check_real_scalar("beta", beta) : output.check_scalar("beta", beta);
  const bool lower = is_lower(operation, options.triangle);
  if (c.size() == 0) return;
  check_blas_lengths(operation, a);

  const dtype type = c.dtype();
  rank_update work{.operation = operation,
                   .alpha = coefficient_apart_from(c, alpha, type),
                   .a = {},
                   .b = {},
                   .beta = coefficient_apart_from(c, beta, type),
                   .c = c,
                   .two_terms = b != nullptr,
                   .lower = lower,
                   .hermitian = hermitian && is_complex(type)};
  if (a.size() == 0 || is_exactly(alpha, 0)) return write_triangle(work, addend::none, c);
  const routine_input first(a, c);
  work.a = work.b = {first.values(), first.conjugated()};
  if (b == nullptr) return update(work);
  const routine_input second(*b, c);
  work.b = {second.values(), second.conjugated()};
  update(work);
}

}  // namespace

void blas::syrk(const operand& alpha, const array& a, const operand& beta, const array& c,
                const triangle_options& options) {
  check_and_update("syrk", false, alpha, a, nullptr, beta, c, options);
}

void blas::herk(const operand& alpha, const array& a, const operand& beta, const array& c,
                const triangle_options& options) {
  check_and_update("herk", true, alpha, a, nullptr, beta, c, options);
}

void blas::syr2k(const operand& alpha, const array& a, const array& b, const operand& beta, const array& c,
                 const triangle_options& options) {
  check_and_update("syr2k", false, alpha, a, &b, beta, c, options);
}

void blas::her2k(const operand& alpha, const array& a, const array& b, const operand& beta, const array& c,
                 const triangle_options& options) {
  check_and_update("her2k", true, alpha, a, &b, beta, c, options);
}

}  // namespace ingot
