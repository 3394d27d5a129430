#include "amg/rows.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::amg {

array strong_entries(const csr& a, double threshold) {
  array strong = empty({a.entries()}, boolean, a.where());
  sparse::with_value(a.type(), [&]<class T>(T) {
    using body = kernel::amg::mark_strong<T>;
    step call("strong connections", a.where());
    call.for_each(
        a.rows(),
        body{read_level<T>(call, a), static_cast<typename body::real>(threshold), call.write<bool>(strong)},
        row_grain(a));
  });
  return strong;
}

}  // namespace ingot::detail::amg
