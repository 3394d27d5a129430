# Defaults that depend on the machine. Each gives way to a value that the user has set.

find_program(INGOT_CCACHE ccache DOC "The compiler cache; OFF for none")
if(INGOT_CCACHE AND PROJECT_IS_TOP_LEVEL)
  foreach(language CXX CUDA)
    if(NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${INGOT_CCACHE})
    endif()
  endforeach()
endif()

if(INGOT_SANITIZE)
  set(INGOT_SANITIZER_FLAGS -fsanitize=${INGOT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${INGOT_SANITIZER_FLAGS}>")
  add_link_options(${INGOT_SANITIZER_FLAGS})
endif()

# Each wheel that scripts/setup has unpacked is a prefix. The user's own prefixes are searched first.
file(GLOB INGOT_WHEEL_PREFIXES ${PROJECT_SOURCE_DIR}/.deps/*)
list(FILTER INGOT_WHEEL_PREFIXES EXCLUDE REGEX "/(lint|\\.[^/]*)$")
list(APPEND CMAKE_PREFIX_PATH ${INGOT_WHEEL_PREFIXES})

# For kernels compiled ahead of time. Fused kernels are compiled at run time, for the GPU that runs them.
if(INGOT_WITH_CUDA AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE local_gpus ERROR_QUIET)
  if(local_gpus MATCHES "^GPU")
    set(CMAKE_CUDA_ARCHITECTURES native)
  else()
    # Machine code for Hopper, and PTX that the driver compiles for any other card that CUDA 13 supports.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
endif()
