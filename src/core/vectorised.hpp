#pragma once

#include "core/cpu.hpp"

// Runs a short loop with the widest vectors that the CPU has.
namespace ingot::detail {

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl"), gnu::flatten]] auto with_avx512(Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(Loop loop) {
  return loop();
}
#endif

/// Calls a copy of `loop` that is compiled for this CPU.
template <class Loop>
auto vectorised(Loop loop) {
#ifdef __x86_64__
  if (cpu_instruction_set() == instruction_set::avx512) return with_avx512(loop);
  if (cpu_instruction_set() == instruction_set::avx2) return with_avx2(loop);
#endif
  return loop();
}

}  // namespace ingot::detail
