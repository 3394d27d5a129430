#include "iterative/diagonal_blocks.hpp"

#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/solve.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "ingot/views.hpp"
#include "iterative/kernel/diagonal_blocks.hpp"
#include "parallel/failure_flag.hpp"
#include "sparse/entries.hpp"
#include "sparse/product/types.hpp"

namespace ingot::detail::iterative {
namespace {

std::optional<std::int64_t> first_fault(const array& flags) {
  if (!holds_anywhere(flags)) return {};
  return argmax(flags).item<std::int64_t>();
}

array diagonal_blocks(const sparse::csr& a, std::int64_t size) {
  const array blocks = zeros({divide_up(a.rows(), size), size, size}, a.type(), a.where());
  if (const std::int64_t last = a.rows() % size; last > 0) diagonal(blocks(-1))(slice(last, {})) = 1;
  step call("diagonal blocks", a.where());
  sparse::with_index_and_word(a.offsets().dtype(), a.type(), [&]<class I, class Word>(I, Word) {
    call.for_each(a.rows(), kernel::krylov::copy_block_row<I, Word>{
                                sparse::read_rows<I>(call, a.offsets(), a.columns()),
                                call.read<Word>(a.values), size, call.write<Word>(blocks)});
  });
  return blocks;
}

}  // namespace

array inverse_diagonal(const char* operation, const sparse::csr& a) {
  const array entries = ingot::sparse::diagonal(sparse::matrix_of(a));
  array inverse = eval(1 / entries);
  if (const auto row = first_fault(!(isfinite(inverse) && isfinite(entries)))) {
    fail<singular_error>(operation, "the diagonal entry of row {} is {}", *row,
                         (entries(*row) == 0).item<bool>() ? "zero or missing" : "too small or not finite");
  }
  return inverse;
}

array inverse_diagonal_blocks(const char* operation, const sparse::csr& a, int size) {
  if (size == 1) return reshape(inverse_diagonal(operation, a), {a.rows(), 1, 1});
  array status;
  array inverse = packed(linalg::inv(diagonal_blocks(a, size), {.status = &status}), a.type());
  if (const auto block = first_fault(status != 0 || !all(isfinite(inverse), {.axis = {1, 2}}))) {
    fail<singular_error>(operation, "the diagonal block from row {} to row {} is singular or not finite",
                         *block * size, std::min((*block + 1) * size, a.rows()) - 1);
  }
  return inverse;
}

array multiply_blocks(const array& blocks, const array& x) {
  array y = empty_like(x);
  const std::int64_t size = blocks.shape(1);
  step call("block product", x.device());
  sparse::with_product_types(blocks.dtype(), x.dtype(), [&]<class V, class X>(V, X) {
    call.for_each(x.size(),
                  kernel::krylov::multiply_block_row<V, X>{call.read<V>(blocks), call.read<X>(x), x.size(),
                                                           size, call.write<X>(y)},
                  divide_up(default_grain, size));
  });
  return y;
}

}  // namespace ingot::detail::iterative
