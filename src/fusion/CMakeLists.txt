target_sources(ingot PRIVATE
  arguments.cpp assign.cpp conjugate.cpp creation.cpp custom.cpp disk_cache.cpp elementwise.cpp evaluate.cpp
  fuse_scope.cpp graph.cpp half.cpp job.cpp
  launch.cpp layout.cpp lowering.cpp math.cpp pending.cpp promotion.cpp reduction.cpp replay.cpp reshape.cpp transfer.cpp
  cpu/contraction.cpp cpu/interpreter.cpp cpu/kernels.cpp cpu/reduce.cpp cpu/run.cpp cpu/single_operation.cpp cpu/tiling.cpp)
# Every operation passes through these files, and calls between them are much of what a small one costs.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(
    ../core/diagnostics.cpp ../core/math_mode.cpp ../core/node.cpp ../core/pool.cpp ../core/queue.cpp ../core/shape.cpp
    evaluate.cpp job.cpp launch.cpp lowering.cpp pending.cpp promotion.cpp
    cpu/interpreter.cpp cpu/kernels.cpp cpu/reduce.cpp cpu/run.cpp cpu/single_operation.cpp cpu/tiling.cpp
    TARGET_DIRECTORY ingot PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<${INGOT_IS_RELEASE}:-flto>)
  target_link_options(ingot PRIVATE $<${INGOT_IS_RELEASE}:-flto=auto>)
endif()
find_package(ZLIB REQUIRED)
target_link_libraries(ingot PRIVATE ZLIB::ZLIB m)

# The CPU's inner loops, built once for each instruction set and chosen at run time.
function(ingot_add_simd_kernels isa)
  add_library(ingot_simd_${isa} OBJECT
    cpu/simd/conversions.cpp cpu/simd/copies.cpp cpu/simd/draws.cpp cpu/simd/operations.cpp cpu/simd/reductions.cpp)
  target_include_directories(ingot_simd_${isa} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(ingot_simd_${isa} PRIVATE ingot_settings)
  target_compile_definitions(ingot_simd_${isa} PRIVATE INGOT_ISA=${isa})
  # None of these changes a value.
  target_compile_options(ingot_simd_${isa} PRIVATE -fno-math-errno -fno-trapping-math -fopenmp-simd ${ARGN})
  set_target_properties(ingot_simd_${isa} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_sources(ingot PRIVATE $<TARGET_OBJECTS:ingot_simd_${isa}>)
endfunction()

ingot_add_simd_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  ingot_add_simd_kernels(avx2 -march=x86-64-v3)
  ingot_add_simd_kernels(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
  target_link_libraries(ingot PRIVATE mvec)
endif()

if(INGOT_WITH_CUDA)
  # Every area keeps what NVRTC may include in a folder of this name.
  file(GLOB kernel_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*/kernel/*)
  list(TRANSFORM kernel_headers PREPEND ${PROJECT_SOURCE_DIR}/src/ OUTPUT_VARIABLE kernel_header_paths)
  set(embedded ${PROJECT_BINARY_DIR}/generated/kernel_headers.hpp)
  add_custom_command(OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${kernel_headers}" -DROOT=${PROJECT_SOURCE_DIR}/src -DOUTPUT=${embedded}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${kernel_header_paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
  ingot_add_module(fusion-cuda
    SOURCES cuda/backend.cpp cuda/compiler.cpp cuda/generator.cpp cuda/kernel.cpp cuda/plan.cpp ${embedded}
    LIBRARIES CUDA::cudart ${CUDA_nvrtc_LIBRARY} ${CMAKE_DL_LIBS})
  target_include_directories(ingot-fusion-cuda PRIVATE ${PROJECT_BINARY_DIR}/generated)
endif()
