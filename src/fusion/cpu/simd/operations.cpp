#if defined(__x86_64__) && !defined(__clang__)
#define INGOT_VECTOR_LIBM
#endif

#include "fusion/cpu/simd/loop.hpp"
#include "fusion/cpu/simd/sampling.hpp"
#include "fusion/cpu/simd/shortcuts.hpp"
#include "fusion/cpu/simd/vector_math.hpp"
#include "fusion/kernel/complex_elementary_ops.hpp"
#include "fusion/kernel/special_ops.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

#define INGOT_DEFINITION(name, ...)                   \
  struct name##_definition {                          \
    static constexpr opcode code = opcode::name;      \
    template <class... Operands>                      \
    static INGOT_FN auto call(Operands... operands) { \
      return kernel::op::name(operands...);           \
    }                                                 \
  };
INGOT_OPERATIONS(INGOT_DEFINITION)

template <class Definition, class T>
struct lane {
  static constexpr operation_info row = info(Definition::code);
  using first = kernel::choose<row.rule == typing::selection, bool, T>;

  static INGOT_FN auto value(const void* a, const void* b, const void* c, int i) {
    if constexpr (row.arity == 1) {
      return Definition::call(element<T>(a, i));
    } else if constexpr (row.arity == 2) {
      return Definition::call(element<T>(a, i), element<T>(b, i));
    } else {
      return Definition::call(element<first>(a, i), element<T>(b, i), element<T>(c, i));
    }
  }
  static INGOT_FN void run(void* out, const void* a, const void* b, const void* c, int i) {
    set_element(out, i, value(a, b, c, i));
  }
};

template <class Definition>
elementwise_kernel kernel_for(dtype input) {
  return kernel::visit(input, []<class Element, dtype Type>() -> elementwise_kernel {
    constexpr bool selects = Definition::code == opcode::where;
    if constexpr (!contains(info(Definition::code).domain, Type) || (kernel::is_half<Element> && !selects)) {
      return nullptr;
    } else if constexpr (requires(Element x) { shortcut<Definition::code>::call(x, x); }) {
      return for_each_group<shortcut_group<Definition::code, lane<Definition, Element>, Element>, Element,
                            Element>;
    } else if constexpr (requires { &vector_math<Definition::code, Element>::template run<lanes>; }) {
      return for_each_group<vector_math<Definition::code, Element>, Element, Element>;
    } else {
      using T = kernel::choose<kernel::is_half<Element>, kernel::u16, Element>;
      using one = lane<Definition, T>;
      using result = decltype(one::value(nullptr, nullptr, nullptr, 0));
      return for_each_group < lane_by_lane<one>, result, typename one::first, T,
             kernel::is_float<T> && one::row.cost == 1 > ;
    }
  });
}

}  // namespace

elementwise_kernel find_operation(opcode op, dtype input) {
#define INGOT_OPERATION_CASE(name, ...) \
  case opcode::name: return kernel_for<name##_definition>(input);
  switch (op) {
    INGOT_OPERATIONS(INGOT_OPERATION_CASE)
    default: return nullptr;
  }
}

}  // namespace ingot::detail::host::INGOT_ISA
