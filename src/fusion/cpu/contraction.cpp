#include "fusion/cpu/contraction.hpp"

#include <algorithm>
#include <array>

namespace ingot::detail::host {

void contract(job& work) {
  std::array<int, max_instructions> readers;
  std::fill_n(readers.begin(), work.program.size(), 0);
  for (const instruction& code : work.program) {
    for (const int operand : work.operands_of(code)) ++readers[operand];
  }
  for (const int result : work.results) ++readers[result];

  for (instruction& sum : work.program) {
    if (sum.op != opcode::add || !is_floating(sum.type)) continue;
    for (const int side : {0, 1}) {
      instruction& product = work.program[sum.arguments[side]];
      if (product.op != opcode::multiply || readers[sum.arguments[side]] != 1) continue;
      sum = instruction{
          opcode::fma, sum.type, {product.arguments[0], product.arguments[1], sum.arguments[1 - side]}};
      // A constant costs nothing for each tile, and keeps the other instructions' numbers.
      product = instruction{
          opcode::constant, product.type, {static_cast<std::uint16_t>(work.constants.push_back(0)), 0, 0}};
      break;
    }
  }
}

}  // namespace ingot::detail::host
