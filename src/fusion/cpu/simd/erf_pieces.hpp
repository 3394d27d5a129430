#pragma once

#include <immintrin.h>

#include "fusion/cpu/simd/loop.hpp"

// float32 erf for AVX-512, from polynomials on 16 pieces. Each coefficient's table fills one register, so it
// is read by a permutation where glibc's erff gathers from memory.
namespace ingot::detail::host::INGOT_ISA {

inline constexpr float erf_piece_width = 33.0F / 128;

/// Highest power first. Column k is the least-squares fit, in relative error at Chebyshev points, to
/// erf(k * erf_piece_width + d) as a polynomial in d.
alignas(64) inline constexpr float erf_coefficients[6][16] = {
    {1.17102325e-01F, 7.980229e-02F, 2.4147732e-03F, -5.616124e-02F, -6.7508526e-02F, -4.2092036e-02F,
     -9.820155e-03F, 9.020493e-03F, 1.2945945e-02F, 9.372897e-03F, 4.9009747e-03F, 2.014396e-03F,
     6.7595224e-04F, 1.888782e-04F, 4.446081e-05F, 8.888823e-06F},
    {-1.4935279e-03F, 1.2920725e-01F, 1.8196471e-01F, 1.436374e-01F, 5.8703832e-02F, -1.4251526e-02F,
     -4.7078658e-02F, -4.589311e-02F, -3.0086963e-02F, -1.5876018e-02F, -6.3004247e-03F, -2.2636473e-03F,
     -9.971595e-04F, -2.4428606e-04F, -3.34769e-04F, -1.7283473e-04F},
    {-3.7596956e-01F, -3.051937e-01F, -1.349991e-01F, 4.0610015e-02F, 1.4633916e-01F, 1.6587996e-01F,
     1.3010328e-01F, 7.9862e-02F, 4.012382e-02F, 1.6863685e-02F, 6.002846e-03F, 1.823969e-03F, 4.755662e-04F,
     1.0679597e-04F, 2.0713253e-05F, 3.4769225e-06F},
    {-5.8843407e-06F, -2.7219978e-01F, -4.4597495e-01F, -4.7982126e-01F, -4.0175337e-01F, -2.7610716e-01F,
     -1.5948696e-01F, -7.841418e-02F, -3.3073336e-02F, -1.201233e-02F, -3.7813883e-03F, -1.0288268e-03F,
     -2.3639493e-04F, -4.8393853e-05F, -2.732254e-06F, 2.0603286e-06F},
    {1.1283792e+00F, 1.0558172e+00F, 8.649471e-01F, 6.2037987e-01F, 3.895768e-01F, 2.1418826e-01F,
     1.0310163e-01F, 4.3451287e-02F, 1.6032714e-02F, 5.1793903e-03F, 1.4649327e-03F, 3.6276385e-04F,
     7.8649835e-05F, 1.49292955e-05F, 2.4811243e-06F, 3.6101545e-07F},
    {0.0e+00F, 2.8459144e-01F, 5.34123e-01F, 7.2595984e-01F, 8.552718e-01F, 9.316981e-01F, 9.713021e-01F,
     9.892959e-01F, 9.964638e-01F, 9.989671e-01F, 9.997337e-01F, 9.9993944e-01F, 9.9998784e-01F,
     9.9999785e-01F, 9.9999964e-01F, 9.9999994e-01F}};

INGOT_FN __m512 erf_by_pieces(__m512 x) {
  // The masked forms, with every lane on, are those that GCC 12 compiles without a false warning.
  constexpr __mmask16 all = 0xffff;
  const __m512 sign = _mm512_and_ps(x, _mm512_set1_ps(-0.0F));
  // erf rounds to 1 beyond this. NaN passes, as the second operand.
  const __m512 size = _mm512_maskz_min_ps(all, _mm512_set1_ps(3.98F), _mm512_xor_ps(x, sign));
  // Adding 2^23 leaves the number of the nearest piece in the lowest bits.
  const __m512 shift = _mm512_set1_ps(0x1p23F);
  const __m512 piece = _mm512_fmadd_ps(size, _mm512_set1_ps(1 / erf_piece_width), shift);
  const __m512 offset = _mm512_fnmadd_ps(piece - shift, _mm512_set1_ps(erf_piece_width), size);
  const auto coefficient = [&](int i) {
    return _mm512_maskz_permutexvar_ps(all, _mm512_castps_si512(piece), _mm512_load_ps(erf_coefficients[i]));
  };
  __m512 sum = coefficient(0);
  INGOT_UNROLL
  for (int i = 1; i < 6; ++i) sum = _mm512_fmadd_ps(sum, offset, coefficient(i));
  return _mm512_or_ps(sum, sign);
}

}  // namespace ingot::detail::host::INGOT_ISA
