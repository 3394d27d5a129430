#pragma once

#include <cstdint>

#include "ingot/device.hpp"

namespace ingot::detail {

enum class instruction_set : std::uint8_t { baseline, avx2, avx512 };

/// The widest that this CPU has, or a narrower one named by INGOT_CPU_ISA.
INGOT_API instruction_set cpu_instruction_set();

device_properties cpu_properties();

}  // namespace ingot::detail
