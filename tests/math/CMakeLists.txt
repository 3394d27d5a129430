add_library(ingot_math_truth STATIC functions.cpp ulps.cpp)
target_compile_options(ingot_math_truth PRIVATE -O1)
target_link_libraries(ingot_math_truth PUBLIC ingot_test_support)

add_executable(ingot_ulps ulp_table.cpp)
target_compile_options(ingot_ulps PRIVATE -O0)
target_link_libraries(ingot_ulps PRIVATE ingot_math_truth)
add_dependencies(ingot_ulps ingot_modules)
