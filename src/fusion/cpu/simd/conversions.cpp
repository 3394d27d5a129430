#ifdef __F16C__
#include <immintrin.h>
#endif

#include "fusion/cpu/simd/loop.hpp"
#include "fusion/kernel/convert.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

using namespace kernel;

template <class To, class From>
struct lane {
  static INGOT_FN From input(const void* a, int i) {
    if constexpr (is_half<From>) {
      return {element<u16>(a, i)};
    } else {
      return element<From>(a, i);
    }
  }
  static INGOT_FN void run(void* out, const void* a, const void* /*b*/, const void* /*c*/, int i) {
    if constexpr (is_half<To>) {
      set_element(out, i, convert<To>(input(a, i)).bits);
    } else if constexpr (is_bool<From>) {
      set_element(out, i, convert<To>(element<u8>(a, i)));
    } else {
      set_element(out, i, convert<To>(input(a, i)));
    }
  }
};

template <class To, class From>
struct group : lane_by_lane<lane<To, From>> {};

#ifdef __F16C__
// GCC 12 does not find these instructions for itself.
template <>
struct group<f32, f16> {
  template <int N>
  static INGOT_FN void run(f32* out, const f16* a, const void* /*b*/, const void* /*c*/) {
    for (int i = 0; i < N; i += 8) {
      _mm256_storeu_ps(out + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(a + i))));
    }
  }
};

template <>
struct group<f16, f32> {
  template <int N>
  static INGOT_FN void run(f16* out, const f32* a, const void* /*b*/, const void* /*c*/) {
    for (int i = 0; i < N; i += 8) {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(out + i),
                       _mm256_cvtps_ph(_mm256_loadu_ps(a + i), _MM_FROUND_TO_NEAREST_INT));
    }
  }
};
#endif

template <class To>
elementwise_kernel conversion_to(dtype from) {
  return visit(from, []<class From, dtype>() -> elementwise_kernel {
    if constexpr (convertible<To, From> && !same<To, From>) {
      return for_each_group<group<To, From>, To, From>;
    } else {
      return nullptr;
    }
  });
}

}  // namespace

elementwise_kernel find_conversion(dtype to, dtype from) {
  return visit(to, [from]<class To, dtype>() { return conversion_to<To>(from); });
}

}  // namespace ingot::detail::host::INGOT_ISA
