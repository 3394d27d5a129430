#include "amg/sweep.hpp"

#include "amg/kernel/sweep.hpp"
#include "sparse/product/rows.hpp"

namespace ingot::detail::amg {

plan_ptr lean_plan(const sparse::csr& a) {
  plan_ptr whole = sparse::prepared_plan(a);
  if (!whole->slices || whole->may_have_long_rows) return whole;
  auto lean = std::make_shared<sparse::product_plan>(*whole);
  const array nothing = empty({0}, a.offsets().dtype(), a.where());
  lean->places = sparse::make_pattern(a.rows(), a.cols(), nothing, nothing);
  lean->values = empty({0}, a.type(), a.where());
  return lean;
}

array sweep(const sparse::product_plan& a, const array& v, const sweep_terms& terms) {
  array out = empty({a.places->rows}, v.dtype(), v.device());
  sparse::with_value(v.dtype(), [&]<class T>(T) {
    using real = kernel::amg::real_of<T>;
    step call("multigrid sweep", v.device());
    const auto read = [&](const array* x) { return x != nullptr ? call.read<T>(*x) : nullptr; };
    const kernel::amg::finish_sweep<T> finish{read(terms.b),
                                              read(terms.weights),
                                              read(terms.x),
                                              read(terms.earlier),
                                              static_cast<real>(terms.step),
                                              static_cast<real>(terms.keep),
                                              static_cast<real>(terms.momentum),
                                              call.write<T>(out)};
    sparse::multiply_rows<T>(call, a, call.read<T>(v), finish);
  });
  return out;
}

}  // namespace ingot::detail::amg
