#include "fusion/cpu/kernels.hpp"

#include "core/cpu.hpp"

namespace ingot::detail::host {

#define INGOT_KERNEL_SET(isa) \
  kernel_set { isa::find_operation, isa::find_conversion, isa::find_copy, isa::find_draw, isa::find_reducer }

const kernel_set& kernels() {
  // In the order of instruction_set.
  static constexpr kernel_set sets[] = {
      INGOT_KERNEL_SET(baseline),
#ifdef __x86_64__
      INGOT_KERNEL_SET(avx2),
      INGOT_KERNEL_SET(avx512),
#endif
  };
  return sets[static_cast<int>(cpu_instruction_set())];
}

}  // namespace ingot::detail::host
