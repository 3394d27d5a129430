#include "blas/coefficient.hpp"
#include "blas/product.hpp"
#include "blas/routine/arguments.hpp"
#include "fusion/arguments.hpp"
#include "ingot/eval.hpp"
#include "ingot/views.hpp"

// The updates that assume nothing of their matrices: each is one fused write, or one product.
namespace ingot {

using namespace detail;

namespace {

/// x in the type that arithmetic with the output is done in.
array widened(const array& x, const array& output) {
  return as_type(x, working_type(x.dtype(), accumulator_type(output.dtype())));
}

}  // namespace

void blas::axpy(const operand& alpha, const array& x, const array& y) {
  const routine_output output("axpy", "y", y, 1, routine_types::any);
  output.check_input("x", x, {y.shape(-1)});
  output.check_scalar("alpha", alpha);
  if (!is_exactly(alpha, 0)) fuse([&] { array(y) += scaled(alpha, widened(x, y)); });
}

void blas::scal(const operand& alpha, const array& x) {
  routine_output("scal", "x", x, 1, routine_types::any).check_scalar("alpha", alpha);
  if (is_exactly(alpha, 1)) return;
  const dtype type = accumulator_type(x.dtype());
  fuse([&] {
    array(x).assign(as_type(x, type) * (alpha.is_number() ? alpha : operand(as_type(alpha.values(), type))));
  });
}

void blas::copy(const array& x, const array& y) {
  const routine_output output("copy", "y", y, 1, routine_types::any);
  output.check_input("x", x, {y.shape(-1)});
  array(y).assign(x);
}

void blas::gemv(const operand& alpha, const array& a, const array& x, const operand& beta, const array& y) {
  const routine_output output("gemv", "y", y, 1, routine_types::any);
  require_rank("gemv", "a", a, 2);
  output.check_input("a", a, {y.shape(-1), a.shape(-1)});
  output.check_input("x", x, {a.shape(-1)});
  epilogue finish{alpha, beta};
  check_epilogue("gemv", finish, y.shape(), y.dtype(), y.device());
  multiply_into({"gemv", a, expand_dims(x, -1), expand_dims(y, -1), std::move(finish)});
}

void blas::ger(const operand& alpha, const array& x, const array& y, const array& a) {
  const routine_output output("ger", "a", a, 2, routine_types::any);
  output.check_input("x", x, {a.shape(-2)});
  output.check_input("y", y, {a.shape(-1)});
  output.check_scalar("alpha", alpha);
  if (!is_exactly(alpha, 0)) fuse([&] { array(a) += scaled(alpha, outer(widened(x, a), y)); });
}

void blas::geam(const operand& alpha, const array& a, const operand& beta, const array& b, const array& c) {
  const routine_output output("geam", "c", c, 2, routine_types::any);
  output.check_input("a", a, {c.shape(-2), c.shape(-1)});
  output.check_input("b", b, {c.shape(-2), c.shape(-1)});
  output.check_scalar("alpha", alpha);
  output.check_scalar("beta", beta);
  fuse([&] { array(c).assign(scaled(alpha, widened(a, c)) + scaled(beta, widened(b, c))); });
}

}  // namespace ingot
