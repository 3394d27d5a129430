#include "fusion/cpu/single_operation.hpp"

#include "fusion/cpu/kernels.hpp"

namespace ingot::detail::host {

bool try_single_operation(const job& work) {
  const instruction& code = work.program.back();
  const int arity = info(code.op).arity;
  if (work.rank() != 1 || work.reduction || work.results.size() != 1 || work.mode != math_mode{} ||
      arity == 0 || work.program.size() > arity + 1 || work.accessors[0].strides[0] != 1) {
    return false;
  }

  const kernel_set& set = kernels();
  const std::int64_t size = work.lengths[0];
  const std::int64_t whole = size / lanes * lanes;
  // For each operand, its one value repeated, or its last group filled up. Then the output's last group.
  alignas(64) std::byte groups[4][wide_lanes * itemsize(complex128)];
  const void* operands[3] = {groups[0], groups[1], groups[2]};
  unsigned varying = 0;
  dtype input{};
  for (int i = 0; i < arity; ++i) {
    const instruction& source = work.program[code.arguments[i]];
    input = source.type;
    if (source.op != opcode::load && source.op != opcode::constant) return false;
    const accessor* memory = source.op == opcode::load ? &work.accessors[source.arguments[0]] : nullptr;
    if (memory == nullptr || memory->strides[0] == 0) {
      const void* value =
          memory != nullptr ? static_cast<void*>(memory->address) : &work.constants[source.arguments[0]];
      set.copy(input)(groups[i], {0, 1}, value, {0, 0}, {1, wide_lanes});
      continue;
    }
    if (memory->strides[0] != 1) return false;
    operands[i] = memory->address;
    varying |= 1U << i;
    if (whole == size) continue;
    set.copy(input)(groups[i], {0, 1}, memory->address, {0, 0}, {1, lanes});
    __builtin_memcpy(groups[i], memory->address + whole * itemsize(input), (size - whole) * itemsize(input));
  }

  const elementwise_kernel kernel = set.find(code.op, code.type, input);
  std::byte* output = work.accessors[0].address;
  kernel(output, operands[0], operands[1], operands[2], varying, whole);
  if (whole == size) return true;
  kernel(groups[3], groups[0], groups[1], groups[2], varying, lanes);
  __builtin_memcpy(output + whole * itemsize(code.type), groups[3], (size - whole) * itemsize(code.type));
  return true;
}

}  // namespace ingot::detail::host
