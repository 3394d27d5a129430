#include "amg/rounding.hpp"

#include "amg/rows.hpp"
#include "amg/sweep.hpp"
#include "direct/measure.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "ingot/views.hpp"
#include "sparse/product/multiply.hpp"

namespace ingot::detail::amg {
namespace {

using kernel::i32;

double cutoff_for(dtype type, bool has_exact_sums) {
  const double epsilon = direct::epsilon_for(type);
  if (type != direct::single_type(type)) return 64 * epsilon;
  // A prolongation that misses the constant by epsilon gives it the square of that as energy.
  return has_exact_sums ? 16 * epsilon * epsilon : 2 * epsilon;
}

/// In x's type, which may be the wider.
array product(const csr& a, const array& x) {
  array y = empty({a.rows()}, x.dtype(), x.device());
  sparse::multiply_dense(1, a, x, 0, y);
  return y;
}

array squared(const array& values) {
  const array size = abs(values);
  return eval((size * size).astype(values.dtype()));
}

}  // namespace

rounding::rounding(const csr& finest, std::optional<csr> exact)
    : masses_(eval(abs(diagonal(sparse::matrix_of(finest))).astype(finest.type()))),
      exact_(std::move(exact)),
      cutoff_(cutoff_for(finest.type(), exact_.has_value())) {}

bool rounding::carry(const csr& fine, const csr& p, const csr& r, bool keeps_constants, const csr& coarse) {
  masses_ = sweep(*sparse::present_plan(keeps_constants ? r : csr{r.places, squared(r.values)}), masses_,
                  {.step = -1});
  if (exact_) {
    const array constant = eval(ones({coarse.rows()}, exact_->type(), coarse.where()));
    const array spread = product(p, constant);
    const array image =
        defects_ ? eval(product(fine, spread) + *defects_ * spread) : product(*exact_, spread);
    defects_ = eval(product(r, image) - product({coarse.places, coarse.values}, constant));
  }

  const array lost = zeros({}, uint32, coarse.where());
  sparse::with_value(coarse.type(), [&]<class T>(T) {
    using body = kernel::amg::mend_diagonal<T>;
    step call("mend diagonal", coarse.where());
    call.for_each(
        coarse.rows(),
        body{call.read<i32>(coarse.offsets()), call.read<i32>(coarse.columns()), call.write<T>(coarse.values),
             call.write<T>(masses_), defects_ ? call.write<typename body::wide>(*defects_) : nullptr,
             static_cast<kernel::amg::real_of<T>>(cutoff_), call.write<kernel::u32>(lost)},
        row_grain(coarse));
  });
  return lost.item<bool>();
}

}  // namespace ingot::detail::amg
