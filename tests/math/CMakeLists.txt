add_library(ingot_math_truth STATIC functions.cpp ulps.cpp)
target_compile_options(ingot_math_truth PRIVATE -O1)
target_link_libraries(ingot_math_truth PUBLIC ingot_test_support)

add_executable(ingot_ulps ulp_table.cpp)
target_compile_options(ingot_ulps PRIVATE -O0)
target_link_libraries(ingot_ulps PRIVATE ingot_math_truth)
add_dependencies(ingot_ulps ingot_modules)

target_sources(ingot_tests PRIVATE accuracy_test.cpp integer_test.cpp mode_test.cpp update_test.cpp values_test.cpp)
target_link_libraries(ingot_tests PRIVATE ingot_math_truth)

# Each instruction set has its own vector functions. The other tests use the widest that the machine has.
foreach(isa IN ITEMS baseline avx2)
  add_test(NAME MathKernels.${isa} COMMAND ingot_tests --gtest_brief=1 --gtest_filter=Math*/cpu)
  set_tests_properties(MathKernels.${isa} PROPERTIES ENVIRONMENT INGOT_CPU_ISA=${isa})
endforeach()
