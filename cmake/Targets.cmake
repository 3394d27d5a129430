# The build tree has the layout of an installed prefix, so that one set of $ORIGIN run paths serves both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

find_package(fmt REQUIRED)

# What every target of this project is compiled with.
add_library(ingot_settings INTERFACE)
target_include_directories(ingot_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(ingot_settings INTERFACE -Wall -Wextra
  $<$<BOOL:${INGOT_WERROR}>:$<IF:$<COMPILE_LANGUAGE:CUDA>,-Werror=all-warnings,-Werror>>)
# Kernels join conditions with & and |, so as not to branch.
target_compile_options(ingot_settings INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-bitwise-instead-of-logical;-Wno-bitwise-conditional-parentheses>")
# `omp simd` allows a loop to be vectorised, and Clang warns where it does not do so.
target_compile_options(ingot_settings INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
target_link_libraries(ingot_settings INTERFACE fmt::fmt)

# Before 1.0, each minor version may break the binary interface.
set(INGOT_ABI_VERSION ${PROJECT_VERSION_MAJOR})
if(PROJECT_VERSION_MAJOR EQUAL 0)
  string(APPEND INGOT_ABI_VERSION .${PROJECT_VERSION_MINOR})
endif()
configure_file(cmake/library.map.in library.map @ONLY)

function(ingot_limit_exports target version_script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${version_script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${version_script})
endfunction()

# ingot_add_library(<name> <source> ...): a shared library that programs link.
function(ingot_add_library name)
  add_library(${name} SHARED ${ARGN})
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${INGOT_ABI_VERSION})
  ingot_limit_exports(${name} ${PROJECT_BINARY_DIR}/library.map)
endfunction()

# ingot_add_simd_sources(<file> ... [OPTIONS <flag> ...]): built once for each instruction set. With no OPTIONS,
# products and sums are contracted.
function(ingot_add_simd_sources)
  cmake_parse_arguments(PARSE_ARGV 0 simd "" "" OPTIONS)
  if(NOT DEFINED simd_OPTIONS)
    set(simd_OPTIONS -ffp-contract=fast)
  endif()
  foreach(isa baseline avx2 avx512)
    if(TARGET ingot_simd_${isa})
      target_sources(ingot_simd_${isa} PRIVATE ${simd_UNPARSED_ARGUMENTS})
      set_source_files_properties(${simd_UNPARSED_ARGUMENTS} TARGET_DIRECTORY ingot_simd_${isa}
        PROPERTIES COMPILE_OPTIONS "${simd_OPTIONS}")
    endif()
  endforeach()
endfunction()
