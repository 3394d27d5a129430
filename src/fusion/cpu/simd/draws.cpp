#ifdef __x86_64__
// GCC 12 warns about its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#include <cstring>
#include <utility>

#include "fusion/cpu/kernels.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

using namespace kernel;

// Compilers make poor code of Philox's widening products, so its vectors are written out. Each 64-bit lane
// holds one word of one block in its low half; nothing reads the high half.
#if defined(__AVX512F__)
constexpr int vector_lanes = 8;
constexpr int vectors_in_flight = 4;
#elif defined(__AVX2__)
constexpr int vector_lanes = 4;
constexpr int vectors_in_flight = 3;
#else
constexpr int vector_lanes = 2;
constexpr int vectors_in_flight = 2;
#endif
constexpr int batch_blocks = vector_lanes * vectors_in_flight;
constexpr u64 low_half = 0xffffffff;

using vector [[gnu::vector_size(8 * vector_lanes)]] = u64;

INGOT_FN vector multiply_low_halves(vector a, vector b) {
#if defined(__AVX512F__)
  return bit_cast<vector>(_mm512_mul_epu32(bit_cast<__m512i>(a), bit_cast<__m512i>(b)));
#elif defined(__AVX2__)
  return bit_cast<vector>(_mm256_mul_epu32(bit_cast<__m256i>(a), bit_cast<__m256i>(b)));
#elif defined(__x86_64__)
  return bit_cast<vector>(_mm_mul_epu32(bit_cast<__m128i>(a), bit_cast<__m128i>(b)));
#else
  return (a & low_half) * (b & low_half);
#endif
}

/// One word of each block in a batch. Several vectors hide the latency of the products.
struct batch_word {
  vector part[vectors_in_flight];

  template <class Make>
  static INGOT_FN batch_word of(Make make) {
    batch_word word;
    INGOT_UNROLL
    for (int i = 0; i < vectors_in_flight; ++i) word.part[i] = make(i);
    return word;
  }
  INGOT_FN batch_word operator^(const batch_word& other) const {
    return of([&](int i) { return part[i] ^ other.part[i]; });
  }
  INGOT_FN batch_word operator^(u32 key) const {
    return of([&](int i) { return part[i] ^ key; });
  }
  INGOT_FN batch_word high_half() const {
    return of([&](int i) { return part[i] >> 32; });
  }
};

INGOT_FN pack<batch_word, 2> multiply_wide(const batch_word& a, u32 b) {
  const auto product = batch_word::of([&](int i) { return multiply_low_halves(a.part[i], vector{} + b); });
  return {{product, product.high_half()}};
}

/// The lanes of a and b in turn, from lane First of each.
template <int First, int... Lane>
INGOT_FN vector interleave(vector a, vector b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * vector_lanes)...);
}

INGOT_FN void store_batch(std::byte* out, const philox_stream& stream, u64 first_block) {
  vector lane{};
  for (int i = 0; i < vector_lanes; ++i) lane[i] = i;
  const auto block = batch_word::of(
      [&](int i) { return lane + u64(i * vector_lanes) + (stream.first_block + first_block); });
  const auto substream = batch_word::of([&](int /*i*/) { return vector{} + stream.substream; });
  const pack<batch_word, 4> words =
      philox_rounds<batch_word>({{block, block.high_half(), substream, substream.high_half()}}, stream.seed);
  INGOT_UNROLL
  for (int i = 0; i < vectors_in_flight; ++i) {
    const vector first = (words.at[0].part[i] & low_half) | (words.at[1].part[i] << 32);
    const vector second = (words.at[2].part[i] & low_half) | (words.at[3].part[i] << 32);
    constexpr std::make_integer_sequence<int, vector_lanes> every_lane;
    const vector front = interleave<0>(first, second, every_lane);
    const vector back = interleave<vector_lanes / 2>(first, second, every_lane);
    std::memcpy(out + sizeof(vector) * 2 * i, &front, sizeof(vector));
    std::memcpy(out + sizeof(vector) * (2 * i + 1), &back, sizeof(vector));
  }
}

void store_blocks(std::byte* out, philox_stream stream, u64 first_block, int blocks) {
  for (int done = 0; done < blocks; done += batch_blocks) {
    alignas(vector) std::byte last[16 * batch_blocks];
    const bool whole = blocks - done >= batch_blocks;
    store_batch(whole ? out + 16 * done : last, stream, first_block + done);
    if (!whole) std::memcpy(out + 16 * done, last, 16 * (blocks - done));
  }
}

/// Turns pairs of raw words into normals, in place.
template <class T>
void to_normals(T* values, int pairs) {
#pragma omp simd
  for (int i = 0; i < pairs; ++i) {
    const pack<T, 2> pair =
        normal_pair<T>(bit_cast<wrapping<T>>(values[2 * i]), bit_cast<wrapping<T>>(values[2 * i + 1]));
    values[2 * i] = pair.at[0];
    values[2 * i + 1] = pair.at[1];
  }
}

template <class T>
void consecutive(void* out, const philox_stream& stream, std::int64_t first, std::int64_t count) {
  constexpr int per_block = draws_per_block<T>;
  T* next = static_cast<T*>(out);
  const std::int64_t end = first + count;
  for (; first < end && first % per_block != 0; ++first) *next++ = draw_one<T>(stream, first);
  const auto blocks = static_cast<int>((end - first) / per_block);
  store_blocks(reinterpret_cast<std::byte*>(next), stream, first / per_block, blocks);
  if constexpr (is_float<T>) to_normals(next, blocks * per_block / 2);
  next += blocks * per_block;
  for (first += blocks * per_block; first < end; ++first) *next++ = draw_one<T>(stream, first);
}

template <class T>
void scattered(void* out, const philox_stream& stream, const std::int64_t* indices, std::int64_t count) {
  const philox_stream local = stream;
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) static_cast<T*>(out)[i] = draw_one<T>(local, indices[i]);
}

template <class T>
constexpr draw_kernels kernels_of = {consecutive<T>, scattered<T>};

}  // namespace

draw_kernels find_draw(dtype type) {
  if (is_floating(type)) return type == float32 ? kernels_of<f32> : kernels_of<f64>;
  return type == uint32 ? kernels_of<u32> : kernels_of<u64>;
}

}  // namespace ingot::detail::host::INGOT_ISA
