file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/sparse/product/simd/[^/]*$")
target_sources(ingot PRIVATE ${sources})
ingot_add_simd_sources(product/simd/products.cpp OPTIONS $<${INGOT_IS_RELEASE}:-O2>)
