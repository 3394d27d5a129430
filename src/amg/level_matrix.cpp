
#include "amg/rows.hpp"
#include "amg/smoother.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"

namespace ingot::detail::amg {

row_norms measure_rows(const csr& a) {
  const row_norms found{empty({a.rows()}, a.type(), a.where()), empty({a.rows()}, a.type(), a.where())};
  sparse::with_value(a.type(), [&]<class T>(T) {
    step call("row norms", a.where());
    call.for_each(a.rows(),
                  kernel::amg::measure_rows<T>{read_level<T>(call, a), call.write<T>(found.norms),
                                               call.write<T>(found.noise)},
                  row_grain(a));
  });
  return found;
}

// Divided by their 1-norms, the rows have no eigenvalue above 1, but the largest may be only half of that.
// The power method finds it from below, so it gets a margin.
level_matrix::level_matrix(const csr& values, bool hermitian)
    : a(values), is_hermitian(hermitian), plan(lean_plan(a)) {
  constexpr int steps = 6;
  constexpr double margin = 1.15;
  auto [norms, v] = measure_rows(a);
  const array inverse = weights = eval(1 / norms);
  // Far from Hermitian, a polynomial can grow where the eigenvalues say that it shrinks.
  if (!is_hermitian) return;
  array before;
  for (int i = 0; i < steps; ++i)
    before = std::exchange(v, sweep(*plan, v, {.weights = &inverse, .step = -1}));
  // The matrix is Hermitian in the inner product that the norms weigh.
  const auto square = [&weigh = norms](const array& x) { return sum(abs(weigh * x * x)); };
  const array largest = sqrt(square(v) / square(before)) * margin;
  weights = eval(inverse / where(largest < 1, maximum(largest, 0.4), 1));
}

}  // namespace ingot::detail::amg
