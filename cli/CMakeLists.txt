# The pricing expressions, which the benchmarks and tests include as "pricing.hpp".
add_library(ingot_pricing INTERFACE)
target_include_directories(ingot_pricing INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ingot_pricing INTERFACE ingot)
