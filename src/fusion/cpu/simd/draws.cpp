#include "fusion/cpu/kernels.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

using namespace kernel;

template <class T>
INGOT_FN void store_block(T* out, const philox_stream& stream, u64 block) {
  const auto values = draw_block<T>(stream, block);
  INGOT_UNROLL
  for (int i = 0; i < draws_per_block<T>; ++i) out[i] = values.at[i];
}

template <class T>
void draw_blocks(T* out, philox_stream stream, u64 first_block, int blocks) {
#pragma omp simd
  for (int i = 0; i < blocks; ++i) store_block(out + i * draws_per_block<T>, stream, first_block + i);
}

template <class T>
void consecutive(void* out, const philox_stream& stream, std::int64_t first, std::int64_t count) {
  constexpr int per_block = draws_per_block<T>;
  T* next = static_cast<T*>(out);
  const std::int64_t end = first + count;
  for (; first < end && first % per_block != 0; ++first) *next++ = draw_one<T>(stream, first);
  const auto blocks = static_cast<int>((end - first) / per_block);
  draw_blocks(next, stream, first / per_block, blocks);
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
