# Everything here is in libingot, but for the adapters to the two libraries.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/nn/(cpu|cuda)/[^/]*$")
list(FILTER sources EXCLUDE REGEX "/simd/[^/]*$")
target_sources(ingot PRIVATE ${sources})

ingot_add_simd_sources(convolution/simd/taps.cpp lines/simd/line_loops.cpp)
# At -O3, GCC interleaves a window's taps and then vectorises none of them.
ingot_add_simd_sources(pooling/simd/pool_loops.cpp OPTIONS $<${INGOT_IS_RELEASE}:-O2>)

add_subdirectory(cpu)
if(INGOT_WITH_CUDA)
  add_subdirectory(cuda)
endif()
