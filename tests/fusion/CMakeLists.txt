target_sources(ingot_tests PRIVATE
  cast_test.cpp
  complex_test.cpp
  custom_test.cpp
  deferral_test.cpp
  elementwise_table.cpp
  elementwise_test.cpp
  kernel_count_test.cpp
  layout_test.cpp
  literal_test.cpp
  process_test.cpp
  property_test.cpp
  reduction_accuracy_test.cpp
  reduction_test.cpp
  replay_test.cpp
  write_test.cpp)

# The other tests use the widest instruction set that the machine has.
foreach(isa IN ITEMS baseline avx2)
  add_test(NAME CpuKernels.${isa}
           COMMAND ingot_tests --gtest_brief=1
                   --gtest_filter=Cast.*:Complex.*:Elementwise.*:Layouts.*:Philox.*:Reduction*:-*/gpu)
  set_tests_properties(CpuKernels.${isa} PROPERTIES ENVIRONMENT INGOT_CPU_ISA=${isa})
endforeach()
