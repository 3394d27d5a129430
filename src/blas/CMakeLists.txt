target_sources(ingot PRIVATE
  coefficient.cpp epilogue.cpp library_product.cpp matmul.cpp product.cpp product_call.cpp split_k.cpp)

target_sources(ingot PRIVATE cpu/block.cpp cpu/block_epilogue.cpp cpu/choice.cpp cpu/loop_plan.cpp cpu/loops.cpp
  cpu/symmetric_vector.cpp)
# These loops fuse multiplies with adds, as any BLAS does, and are vectorised and unrolled by hand.
ingot_add_simd_sources(cpu/simd/products.cpp OPTIONS -ffp-contract=fast -fno-tree-vectorize $<${INGOT_IS_RELEASE}:-O2>)

target_sources(ingot PRIVATE cuda/choice.cpp cuda/digits.cpp cuda/small.cpp cuda/tiled.cpp each.cpp)

target_sources(ingot PRIVATE
  routine/arguments.cpp routine/general.cpp routine/library.cpp routine/outer.cpp routine/pairs.cpp routine/rank_update.cpp
  routine/reductions.cpp routine/small_triangular.cpp routine/symmetric.cpp routine/triangular.cpp)
# Its columns already lie side by side. GCC would vectorise the sums across them too, with a shuffle for each term.
set_source_files_properties(routine/small_triangular.cpp TARGET_DIRECTORY ingot
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "-fno-tree-vectorize;-ftree-slp-vectorize")

find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(OpenBLAS IMPORTED_TARGET openblas)
endif()
if(OpenBLAS_FOUND)
  ingot_add_module(blas-cpu SOURCES cpu/gemm.cpp cpu/openblas.cpp cpu/openblas_threads.cpp cpu/routines.cpp
    LIBRARIES PkgConfig::OpenBLAS)
else()
  message(WARNING "OpenBLAS was not found, so matmul will not run on the CPU")
endif()

if(INGOT_WITH_CUDA)
  ingot_add_module(blas-cuda SOURCES cuda/cublas.cpp cuda/gemm.cpp cuda/routines.cpp
    LIBRARIES CUDA::cudart CUDA::cublas CUDA::cublasLt)
endif()
