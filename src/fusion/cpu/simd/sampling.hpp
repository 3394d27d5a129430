#pragma once

#include "fusion/cpu/simd/vector_math.hpp"
#include "fusion/kernel/sampling_ops.hpp"

namespace ingot::detail::host::INGOT_ISA {

/// A loop in each lane would not vectorise, so the whole group shares one.
template <>
struct vector_math<opcode::sample_poisson, double> {
  template <int N>
  static INGOT_FN void run(void* out, const void* a, const void* b, const void* c) {
    kernel::pack<double, N> means;
    kernel::pack<kernel::u64, N> keys;
    for (int i = 0; i < N; ++i) {
      means.at[i] = element<double>(a, i);
      keys.at[i] = kernel::join_key(element<double>(b, i), element<double>(c, i));
    }
    const kernel::pack<double, N> counts = kernel::poisson_counts(means, keys);
    __builtin_memcpy(out, &counts, sizeof(counts));
  }
};

}  // namespace ingot::detail::host::INGOT_ISA
