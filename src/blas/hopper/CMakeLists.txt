target_sources(ingot PRIVATE estimate.cpp fused_product.cpp gpu.cpp split_product.cpp)
if(NOT INGOT_WITH_CUDA)
  return()
endif()

find_path(CUTLASS_INCLUDE_DIR cute/tensor.hpp DOC "The folder that holds cutlass/ and cute/")
if(NOT CUTLASS_INCLUDE_DIR)
  message(WARNING "CUTLASS was not found, so large float32 products will take twice as long on Hopper. "
                  "`scripts/setup cutlass` fetches it.")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
enable_language(CUDA)
ingot_add_module(blas-hopper SOURCES fused.cu launch.cu module.cpp LIBRARIES CUDA::cudart)
target_include_directories(ingot-blas-hopper SYSTEM PRIVATE ${CUTLASS_INCLUDE_DIR})
target_compile_definitions(ingot-blas-hopper PRIVATE CUTLASS_ENABLE_GDC_FOR_SM90)
target_compile_options(ingot-blas-hopper PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
# Its instructions exist on no other architecture, earlier or later.
set_target_properties(ingot-blas-hopper PROPERTIES CUDA_ARCHITECTURES 90a-real CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY None)
