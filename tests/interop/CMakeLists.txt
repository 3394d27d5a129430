target_sources(ingot_tests PRIVATE npz_test.cpp views_test.cpp)

add_executable(ingot_npz_echo npz_echo.cpp)
target_link_libraries(ingot_npz_echo PRIVATE ingot ingot_settings)
add_dependencies(ingot_npz_echo ingot_modules)
add_dependencies(ingot_tests ingot_npz_echo)
ingot_add_python_test(SciPy.AgreesOnNpzFiles scipy npz_test.py ingot_npz_echo)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
# `scripts/setup dlpack` fetches a 1.x header. With the distribution's 0.6, only legacy tensors are tested.
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED NO_CACHE)
# Naming /usr/include again would hide it from the standard headers' #include_next.
string(REGEX REPLACE "/$" "" DLPACK_INCLUDE_DIR ${DLPACK_INCLUDE_DIR})
list(REMOVE_ITEM DLPACK_INCLUDE_DIR ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
target_sources(ingot_tests PRIVATE dlpack_test.cpp eigen_test.cpp)
set_source_files_properties(dlpack_test.cpp eigen_test.cpp ${PROJECT_BINARY_DIR}/generated/manual_test.cpp
  TARGET_DIRECTORY ingot_tests PROPERTIES
  COMPILE_OPTIONS -isystem${EIGEN3_INCLUDE_DIR} INCLUDE_DIRECTORIES "${DLPACK_INCLUDE_DIR}")

add_library(ingot_dlpack_bridge MODULE dlpack_bridge.cpp)
target_include_directories(ingot_dlpack_bridge SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(ingot_dlpack_bridge PRIVATE ingot ingot_settings)
set_target_properties(ingot_dlpack_bridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(ingot_dlpack_bridge ingot_modules)
add_dependencies(ingot_tests ingot_dlpack_bridge)

function(ingot_add_dlpack_test name package device)
  ingot_add_python_test(${name} ${package} dlpack_test.py ingot_dlpack_bridge)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "DLPACK_PEER=${package};INGOT_DEVICE=${device}" SKIP_RETURN_CODE 77)
endfunction()

# Python cannot load a library that was built with a sanitizer.
if(NOT INGOT_SANITIZE)
  ingot_add_dlpack_test(NumPy.SharesByDlpack numpy cpu)
  ingot_add_dlpack_test(PyTorch.SharesByDlpack/cpu torch cpu)
  ingot_add_dlpack_test(PyTorch.SharesByDlpack/gpu torch gpu)
  ingot_add_dlpack_test(CuPy.SharesByDlpack/gpu cupy gpu)
endif()

if(NOT INGOT_WITH_CUDA)
  return()
endif()

# The toolkit's mdspan stands in for the standard one, which GCC has only from version 16.
set(cccl_folders ${CUDAToolkit_INCLUDE_DIRS})
list(TRANSFORM cccl_folders APPEND /cccl)
list(APPEND cccl_folders ${CUDAToolkit_INCLUDE_DIRS})
list(TRANSFORM cccl_folders PREPEND -isystem)
target_sources(ingot_tests PRIVATE mdspan_test.cpp)
set_source_files_properties(mdspan_test.cpp TARGET_DIRECTORY ingot_tests PROPERTIES COMPILE_OPTIONS "${cccl_folders}")

# A program of its own, so that ingot_tests links no CUDA.
if(NOT DEFINED CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
enable_language(CUDA)
add_executable(ingot_nvcc_tests nvcc_test.cu)
ingot_add_examples(ingot_nvcc_tests nvcc nvcc_manual_test.cu gpu)
target_link_libraries(ingot_nvcc_tests PRIVATE ingot_test_support GTest::gtest_main CUDA::cudart)
# CMake knows CUDA_STANDARD 20 for nvcc only from 3.25.2.
target_compile_options(ingot_nvcc_tests PRIVATE -std=c++20 -diag-suppress=3189)
set_target_properties(ingot_nvcc_tests PROPERTIES CUDA_ARCHITECTURES 75-virtual CUDA_RUNTIME_LIBRARY None)
add_dependencies(ingot_nvcc_tests ingot_modules)
gtest_discover_tests(ingot_nvcc_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
