#include "amg/sweep.hpp"

#include "amg/kernel/sweep.hpp"
#include "sparse/product/rows.hpp"

namespace ingot::detail::amg {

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
