#include "blas/backend.hpp"
#include "blas/coefficient.hpp"
#include "blas/hopper/fused_product.hpp"
#include "blas/product.hpp"
#include "core/node.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/views.hpp"

// Brings a product into the form that a BLAS takes.
namespace ingot::detail {
namespace {

using kernel::blas::matrices;

/// The call with c row-major, if c is either that or column-major.
std::optional<product_call> with_rows_of_c(const product_call& call) {
  const std::optional<blas_layout> c = library_layout(call.c, call.m, call.n);
  if (!c) return std::nullopt;
  return c->transposed ? transposed(call) : call;
}

/// A row-major copy that stores no broadcast batch item twice.
array compact_copy(const array& x, bool conjugate) {
  const array items = distinct_items(x);
  return conjugate ? conj(items) : items.copy();
}

/// Replaces the operands that the library cannot read. False if there are none.
bool copy_unreadable(product& work, const product_call& call) {
  const bool c_transposed = library_layout(call.c, call.m, call.n).value_or(blas_layout{}).transposed;
  const auto replace = [&](array& values, bool& conjugate, const matrices& x, std::int64_t rows,
                           std::int64_t columns) {
    const std::optional<blas_layout> layout = library_layout(x, rows, columns);
    // cuBLAS conjugates only what it also transposes.
    const bool can_conjugate = !call.stream->where.is_gpu() || (layout && layout->transposed != c_transposed);
    if (layout && (!conjugate || can_conjugate)) return false;
    values = compact_copy(values, std::exchange(conjugate, false));
    return true;
  };
  const bool replaced_a = replace(work.a, work.conjugate_a, call.a, call.m, call.k);
  const bool replaced_b = replace(work.b, work.conjugate_b, call.b, call.k, call.n);
  return replaced_a || replaced_b;
}

/// The library sums, and one more pass does the rest. `in_place` says that it can write c.
void multiply_then_finish(const product& work, bool in_place) {
  const array& c = work.c;
  const dtype type = accumulator_type(c.dtype());
  product plain = work;
  plain.finish = {};
  if (!in_place || type != c.dtype() || !is_exactly(work.finish.beta, 0))
    plain.c = empty(c.shape(), type, c.device());
  multiply_prepared(plain);
  finish_into(c, plain.c, work.finish);
}

}  // namespace

array distinct_items(const array& x) {
  dims distinct = x.shape();
  for (int axis = 0; axis < x.ndim() - 2; ++axis) {
    if (x.strides()[axis] == 0) distinct[axis] = 1;
  }
  return make_view(x, distinct, x.strides(), 0);
}

bool multiply_by_library(const product& work, const product_call& call) {
  blas_backend& library = blas_on(call.stream->where);
  if (!library.multiplies(call.input, call.output)) return false;
  std::optional<product_call> direct = with_rows_of_c(call);
  const bool on_gpu = call.stream->where.is_gpu();
  if (!direct) {
    if (!on_gpu || !try_fused_product(work, call)) multiply_then_finish(work, false);
    return true;
  }

  product adapted = work;
  if (copy_unreadable(adapted, call)) return multiply_prepared(adapted), true;
  if (library.gemm(*direct)) return true;
  const epilogue& finish = work.finish;
  if (call.finish.is_linear() && finish.alpha.is_number() && finish.beta.is_number()) return false;
  // Whoever names the units gets the epilogue fused.
  if (call.method.algorithm == product_algorithm::plain_cores) return false;
  if (try_fused_product(work, call)) return true;

  direct->finish.function = kernel::blas::activation::none;
  direct->finish.clips = false;
  // Rounding to 16 bits first changes nothing for ReLU and the bounds, but would for the other activations.
  const bool may_store_first =
      finish.function <= activation::relu || accumulator_type(call.output) == call.output;
  if ((finish.function != activation::none || finish.clips()) && may_store_first && library.gemm(*direct)) {
    finish_into(work.c, work.c, {.function = finish.function, .min = finish.min, .max = finish.max});
  } else {
    multiply_then_finish(work, true);
  }
  return true;
}

}  // namespace ingot::detail
