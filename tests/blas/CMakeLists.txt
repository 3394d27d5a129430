target_sources(ingot_tests PRIVATE
  matmul_test.cpp matmul_epilogue_test.cpp matmul_gemm_test.cpp matmul_terms_test.cpp)

target_sources(ingot_tests PRIVATE product_sizes_test.cpp)
foreach(isa baseline avx2)
  add_test(NAME ProductLoops.${isa} COMMAND ingot_tests --gtest_brief=1 --gtest_filter=ProductLoops.*)
  set_tests_properties(ProductLoops.${isa} PROPERTIES ENVIRONMENT INGOT_CPU_ISA=${isa})
endforeach()
target_sources(ingot_tests PRIVATE gpu_kernels_test.cpp product_kernels_test.cpp product_list_test.cpp)

target_sources(ingot_tests PRIVATE level1_test.cpp level2_test.cpp level3_test.cpp routine_model.cpp)
