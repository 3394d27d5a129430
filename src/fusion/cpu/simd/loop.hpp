#pragma once

#include "fusion/cpu/kernels.hpp"
#include "fusion/kernel/base.hpp"

namespace ingot::detail::host::INGOT_ISA {

/// Compilers vectorise bytes far better than bool.
template <class T>
using stored = kernel::choose<kernel::is_bool<T>, kernel::u8, T>;

template <class T>
INGOT_FN T element(const void* values, int i) {
  if constexpr (kernel::is_bool<T>) {
    return static_cast<const kernel::u8*>(values)[i] != 0;
  } else {
    return static_cast<const T*>(values)[i];
  }
}

template <class T>
INGOT_FN void set_element(void* values, int i, T value) {
  static_cast<stored<T>*>(values)[i] = value;
}

/// The kernel that calls Group::run on each group. A and B are the types of the first and the other operands.
/// A Cheap group costs no more than the loop round it, so it too takes wide groups.
template <class Group, class Result, class A, class B = A, bool Cheap = false>
void for_each_group(void* out, const void* a, const void* b, const void* c, unsigned varying,
                    std::int64_t count) {
  const std::int64_t step_a = (varying & 1U) != 0 ? 1 : 0;
  const std::int64_t step_b = (varying & 2U) != 0 ? 1 : 0;
  const std::int64_t step_c = (varying & 4U) != 0 ? 1 : 0;
  std::int64_t i = 0;
  const auto run = [&]<int N>() {
    for (; i + N <= count; i += N) {
      Group::template run<N>(static_cast<Result*>(out) + i, static_cast<const A*>(a) + i * step_a,
                             static_cast<const B*>(b) + i * step_b, static_cast<const B*>(c) + i * step_c);
    }
  };
  if constexpr (Cheap || sizeof(Result) < 4 || sizeof(A) < 4) run.template operator()<wide_lanes>();
  run.template operator()<lanes>();
}

/// A group made of Lane::run on each of its elements.
template <class Lane>
struct lane_by_lane {
  template <int N>
  static INGOT_FN void run(void* out, const void* a, const void* b, const void* c) {
#pragma omp simd
    for (int i = 0; i < N; ++i) Lane::run(out, a, b, c, i);
  }
};

}  // namespace ingot::detail::host::INGOT_ISA
