file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/sparse/product/simd/[^/]*$")
target_sources(ingot PRIVATE ${sources})
# Every layout must round alike.
set_source_files_properties(product/multiply.cpp TARGET_DIRECTORY ingot PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
foreach(isa baseline avx2 avx512)
  if(TARGET ingot_simd_${isa})
    target_sources(ingot_simd_${isa} PRIVATE product/simd/products.cpp)
    set_source_files_properties(product/simd/products.cpp TARGET_DIRECTORY ingot_simd_${isa}
      PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
  endif()
endforeach()
