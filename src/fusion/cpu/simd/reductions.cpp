#include "fusion/cpu/kernels.hpp"
#include "fusion/cpu/simd/norm_loops.hpp"
#include "fusion/cpu/simd/reducer_loops.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

template <class R>
constexpr reduce_kernels table_of() {
  using value = typename R::value;
  using own =
      kernel::choose<kernel::same<R, kernel::reducer::norm<value>>, norm_loops<value>, reducer_loops<R>>;
  reduce_kernels table{sizeof(typename R::state), own::clear, own::absorb_run,
                       own::absorb_columns,       own::merge, own::finish};
  if constexpr (kernel::is_float<value> && kernel::same<R, kernel::reducer::sum<value>>)
    table.absorb_products = own::absorb_products;
  return table;
}

}  // namespace

reduce_kernels find_reducer(reducer_kind kind, dtype type) {
#define INGOT_REDUCER_CASE(name, domain)                                     \
  case reducer_kind::name:                                                   \
    return kernel::visit(type, []<class T, dtype Type>() -> reduce_kernels { \
      if constexpr (contains(types::domain, Type) && !kernel::is_half<T>) {  \
        return table_of<kernel::reducer::name<T>>();                         \
      }                                                                      \
      return {};                                                             \
    });
  switch (kind) { INGOT_REDUCERS(INGOT_REDUCER_CASE) }
  return {};
}

}  // namespace ingot::detail::host::INGOT_ISA
