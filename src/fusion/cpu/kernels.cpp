#include "fusion/cpu/kernels.hpp"

namespace ingot::detail::host {

const kernel_set& kernels() {
  static const kernel_set chosen{
      INGOT_FOR_THIS_CPU(host, find_operation), INGOT_FOR_THIS_CPU(host, find_conversion),
      INGOT_FOR_THIS_CPU(host, find_copy),      INGOT_FOR_THIS_CPU(host, count_off),
      INGOT_FOR_THIS_CPU(host, find_draw),      INGOT_FOR_THIS_CPU(host, find_reducer)};
  return chosen;
}

}  // namespace ingot::detail::host
