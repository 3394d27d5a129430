#include <algorithm>

#include "blas/hopper/launch.hpp"
#include "blas/hopper/multiply.cuh"
#include "blas/hopper/pack.cuh"

namespace ingot::kernel::hopper {
namespace {

template <class Terms, int Panels>
cudaError_t launch_as(const split_product& work, int multiprocessors, cudaStream_t stream) {
  constexpr int shared_bytes = sizeof(shared_memory<Terms, Panels>);
  const auto multiply = multiply_terms<Terms, Panels>;
  cudaError_t status =
      cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (status != cudaSuccess) return status;

  const i64 strips =
      work.distinct_items(work.b) * work.column_tiles * (Panels >> work.is_complex) * work.stages;
  cudaLaunchConfig_t shape{static_cast<u32>(strips), group_threads, 0, stream, nullptr, 0};
  status = cudaLaunchKernelEx(&shape, pack_terms<Terms>, work);
  if (status != cudaSuccess) return status;

  // It may start before the packing has ended, and waits for that itself.
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const u32 tiles = work.tiles();
  shape = {std::min<u32>(tiles, multiprocessors),
           multiplying_threads + group_threads,
           shared_bytes,
           stream,
           &early,
           1};
  return cudaLaunchKernelEx(&shape, multiply, work, tiles);
}

}  // namespace

cudaError_t launch(const split_product& work, int multiprocessors, cudaStream_t stream) {
  if (work.terms == 2)
    return (work.panels == 2 ? launch_as<two_terms, 2> : launch_as<two_terms, 1>)(work, multiprocessors,
                                                                                  stream);
  return (work.panels == 2 ? launch_as<three_terms, 2> : launch_as<three_terms, 1>)(work, multiprocessors,
                                                                                    stream);
}

}  // namespace ingot::kernel::hopper
