target_sources(ingot PRIVATE
  coefficient.cpp epilogue.cpp library_product.cpp matmul.cpp product.cpp product_call.cpp split_k.cpp)

target_sources(ingot PRIVATE cpu/choice.cpp)

target_sources(ingot PRIVATE cuda/choice.cpp cuda/tiled.cpp)

find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(OpenBLAS IMPORTED_TARGET openblas)
endif()
if(OpenBLAS_FOUND)
  ingot_add_module(blas-cpu SOURCES cpu/gemm.cpp cpu/openblas.cpp LIBRARIES PkgConfig::OpenBLAS)
else()
  message(WARNING "OpenBLAS was not found, so matmul will not run on the CPU")
endif()

if(INGOT_WITH_CUDA)
  ingot_add_module(blas-cuda SOURCES cuda/cublas.cpp cuda/gemm.cpp LIBRARIES CUDA::cudart CUDA::cublas CUDA::cublasLt)
endif()
