#include "core/cpu.hpp"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/environment.hpp"
#include "core/fail.hpp"

namespace ingot::detail {
namespace {

constexpr std::array<std::string_view, 3> instruction_set_names = {"baseline", "avx2", "avx512"};

instruction_set widest_supported() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return instruction_set::baseline;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return avx512 ? instruction_set::avx512 : instruction_set::avx2;
#else
  return instruction_set::baseline;
#endif
}

instruction_set choose_instruction_set() {
  const auto text = environment_text("INGOT_CPU_ISA");
  if (!text) return widest_supported();
  const auto* found =
      std::find(instruction_set_names.begin(), instruction_set_names.end(), normalized_word(*text));
  if (found == instruction_set_names.end()) {
    fail<value_error>("INGOT_CPU_ISA", "'{}' is none of baseline, avx2 and avx512", *text);
  }
  return std::min(widest_supported(), static_cast<instruction_set>(found - instruction_set_names.begin()));
}

std::string model_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const auto colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

}  // namespace

instruction_set cpu_instruction_set() {
  static const instruction_set chosen = choose_instruction_set();
  return chosen;
}

device_properties cpu_properties() {
  return {.name = model_name(),
          .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
          .processors = omp_get_max_threads(),
          .architecture = std::string(instruction_set_names[static_cast<int>(cpu_instruction_set())])};
}

}  // namespace ingot::detail
