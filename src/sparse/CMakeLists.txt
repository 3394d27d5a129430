file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/sparse/product/simd/[^/]*$")
target_sources(ingot PRIVATE ${sources})
# Every layout must round alike.
set_source_files_properties(product/multiply.cpp TARGET_DIRECTORY ingot PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
ingot_add_simd_sources(product/simd/products.cpp OPTIONS $<${INGOT_IS_RELEASE}:-O2>)
