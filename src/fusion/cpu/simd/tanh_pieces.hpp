#pragma once

#include <immintrin.h>

#include "fusion/cpu/simd/loop.hpp"

// float32 tanh for AVX-512, with tables in registers as erf_pieces.hpp has. Piece 0 ends at 1/8, and each
// later one is a quarter of an octave.
namespace ingot::detail::host::INGOT_ISA {

/// Highest power first. Column k is the least-squares fit, in relative error at Chebyshev points, in the
/// distance from the middle of piece k, or from zero for piece 0.
alignas(64) inline constexpr float tanh_coefficients[6][32] = {
    {1.3001753e-01F, -1.5323331e+00F, 4.0785155e+00F,  5.071005e-01F,   -2.4432068e+00F, 1.5072092e-01F,
     1.2769234e-01F, 1.3621955e-01F,  -2.0231715e-01F, -3.2557197e-02F, -5.745137e-02F,  -4.922238e-02F,
     -6.111199e-02F, -3.2117918e-02F, -9.384392e-03F,  1.4620665e-03F,  4.5586796e-03F,  3.975561e-03F,
     1.9156218e-03F, 7.7080406e-04F,  2.926435e-04F,   6.8304114e-05F,  9.279972e-06F,   1.2565257e-06F,
     1.7006971e-07F, 9.577249e-09F,   0.0e+00F},
    {4.6544857e-04F,  -4.566487e-02F,  4.5188028e-01F,  1.5893868e-01F,  -2.5664985e-01F, 1.5480839e-01F,
     1.9497308e-01F,  2.0525427e-01F,  1.3186038e-01F,  1.5836136e-01F,  1.1998007e-01F,  8.57368e-02F,
     3.7814047e-02F,  3.7781096e-03F,  -2.0786284e-02F, -2.4735047e-02F, -2.116546e-02F,  -1.2404427e-02F,
     -5.1399358e-03F, -1.9624578e-03F, -7.3081907e-04F, -1.7371544e-04F, -2.2080889e-05F, -3.6335286e-06F,
     3.7952157e-07F,  -1.1767942e-07F, 0.0e+00F},
    {-3.3335513e-01F, -3.0719754e-01F, -2.9676235e-01F, -2.8153977e-01F, -2.6475465e-01F, -2.3894896e-01F,
     -1.9949406e-01F, -1.5759921e-01F, -1.147866e-01F,  -5.437774e-02F,  1.4364652e-02F,  6.418376e-02F,
     9.4816685e-02F,  1.10976554e-01F, 9.956876e-02F,   7.516277e-02F,   5.1802516e-02F,  2.7087886e-02F,
     1.0546197e-02F,  3.9609573e-03F,  1.468289e-03F,   3.2842302e-04F,  4.4484466e-05F,  6.0210136e-06F,
     8.148663e-07F,   3.986883e-08F,   0.0e+00F},
    {3.025254e-07F,   -1.3693763e-01F, -1.6537745e-01F, -1.9234316e-01F, -2.1786168e-01F, -2.534829e-01F,
     -2.9465288e-01F, -3.2813406e-01F, -3.535829e-01F,  -3.7733623e-01F, -3.8426903e-01F, -3.689284e-01F,
     -3.3848205e-01F, -2.7923864e-01F, -1.9876477e-01F, -1.3301216e-01F, -8.566492e-02F,  -4.2507138e-02F,
     -1.6081974e-02F, -5.9785107e-03F, -2.2079467e-03F, -4.922458e-04F,  -6.710693e-05F,  -8.881081e-06F,
     -1.4742085e-06F, 5.6977164e-08F,  0.0e+00F},
    {1.0e+00F,       9.804824e-01F,  9.7103125e-01F, 9.598492e-01F,  9.470191e-01F, 9.248903e-01F,
     8.905574e-01F,  8.515563e-01F,  8.088659e-01F,  7.4007344e-01F, 6.443386e-01F, 5.4980326e-01F,
     4.6113896e-01F, 3.4503177e-01F, 2.2590499e-01F, 1.4373437e-01F, 8.979764e-02F, 4.3464914e-02F,
     1.621429e-02F,  5.995717e-03F,  2.209893e-03F,  4.935282e-04F,  6.680606e-05F, 9.041478e-06F,
     1.2236359e-06F, 6.1014056e-08F, 0.0e+00F},
    {0.0e+00F,       1.397053e-01F,  1.7020231e-01F, 2.0037672e-01F, 2.301757e-01F,  2.740616e-01F,
     3.3082113e-01F, 3.8528398e-01F, 4.3718877e-01F, 5.0983e-01F,    5.9637356e-01F, 6.709671e-01F,
     7.340715e-01F,  8.093011e-01F,  8.798267e-01F,  9.2534626e-01F, 9.5404524e-01F, 9.780261e-01F,
     9.9185973e-01F, 9.9699765e-01F, 9.9889445e-01F, 9.997532e-01F,  9.999666e-01F,  9.9999547e-01F,
     9.999994e-01F,  9.9999994e-01F, 1.0e+00F}};

INGOT_FN __m512 tanh_by_pieces(__m512 x) {
  constexpr __mmask16 all = 0xffff;
  constexpr int place_bits = 21;
  const __m512 sign = _mm512_and_ps(x, _mm512_set1_ps(-0.0F));
  // tanh rounds to 1 from here on. NaN passes, as the second operand.
  const __m512 size = _mm512_maskz_min_ps(all, _mm512_set1_ps(10), _mm512_xor_ps(x, sign));
  const __mmask16 is_later = _mm512_cmp_ps_mask(size, _mm512_set1_ps(0.125F), _CMP_GE_OQ);
  const __m512i quarter = _mm512_maskz_srli_epi32(all, _mm512_castps_si512(size), place_bits);
  const __m512i piece = _mm512_maskz_sub_epi32(
      is_later, quarter, _mm512_set1_epi32((kernel::bit_cast<int>(0.125F) >> place_bits) - 1));
  const __m512i middle = _mm512_maskz_or_epi32(is_later, _mm512_maskz_slli_epi32(all, quarter, place_bits),
                                               _mm512_set1_epi32(1 << (place_bits - 1)));
  const __m512 offset = size - _mm512_castsi512_ps(middle);
  const auto coefficient = [&](int i) {
    return _mm512_permutex2var_ps(_mm512_load_ps(tanh_coefficients[i]), piece,
                                  _mm512_load_ps(tanh_coefficients[i] + 16));
  };
  __m512 sum = coefficient(0);
  INGOT_UNROLL
  for (int i = 1; i < 6; ++i) sum = _mm512_fmadd_ps(sum, offset, coefficient(i));
  return _mm512_or_ps(sum, sign);
}

}  // namespace ingot::detail::host::INGOT_ISA
