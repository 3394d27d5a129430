set(INGOT_BENCH_MARCH native CACHE STRING "The -march of the C++ peers; name the CPU if they run on another machine")

find_package(nlohmann_json 3 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Eigen3 3.4 QUIET NO_MODULE)

add_library(ingot_bench_harness OBJECT harness/cases.cpp)
target_include_directories(ingot_bench_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ingot_bench_harness PUBLIC ingot_settings PRIVATE nlohmann_json::nlohmann_json)

file(GLOB areas CONFIGURE_DEPENDS areas/*.cpp)
add_executable(ingot_bench harness/workload.cpp ${areas})
target_link_libraries(ingot_bench PRIVATE ingot ingot_bench_harness)
add_dependencies(ingot_bench ingot_modules)

add_custom_target(ingot_benchmarks DEPENDS ingot_bench)

# ingot_add_peer(<name> <library> ...): native/<name>.cpp as a program of its own, with no Ingot in it.
function(ingot_add_peer name)
  add_executable(ingot_bench_${name} native/${name}.cpp)
  target_link_libraries(ingot_bench_${name} PRIVATE ingot_bench_harness ${ARGN})
  target_compile_options(ingot_bench_${name} PRIVATE -O3 -march=${INGOT_BENCH_MARCH})
  target_compile_definitions(ingot_bench_${name} PRIVATE INGOT_BENCH_MARCH="${INGOT_BENCH_MARCH}")
  add_dependencies(ingot_benchmarks ingot_bench_${name})
endfunction()

ingot_add_peer(loop OpenMP::OpenMP_CXX)
ingot_add_peer(standard)
if(Eigen3_FOUND)
  ingot_add_peer(eigen OpenMP::OpenMP_CXX Eigen3::Eigen)
  # GCC 12 warns about its own AVX-512 intrinsics.
  target_compile_options(ingot_bench_eigen PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
endif()
if(INGOT_WITH_CUDA)
  ingot_add_peer(cuda CUDA::cudart)
  ingot_add_peer(cublas CUDA::cudart CUDA::cublas)
  ingot_add_peer(curand CUDA::cudart CUDA::curand)
endif()

if(INGOT_TESTS)
  find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
  add_test(NAME bench.driver COMMAND Python3::Interpreter -m bench.test_driver WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(bench.driver PROPERTIES ENVIRONMENT INGOT_BENCH_PROGRAM=$<TARGET_FILE:ingot_bench>)
endif()
