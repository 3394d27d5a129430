#pragma once

// The widest vector of the instruction set that this file is being built for.
namespace ingot::detail::host::INGOT_ISA {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

template <class T>
struct vector_of {
  using type [[gnu::vector_size(vector_bytes)]] = T;
};

}  // namespace ingot::detail::host::INGOT_ISA
