add_library(ingot_fuzz_targets OBJECT arrays.cpp images.cpp matrices.cpp target.cpp text.cpp)
target_link_libraries(ingot_fuzz_targets PUBLIC ingot_test_support)
target_compile_options(ingot_fuzz_targets PRIVATE -O0)

target_sources(ingot_tests PRIVATE mutation_test.cpp)
target_link_libraries(ingot_tests PRIVATE ingot_fuzz_targets)

if(INGOT_SANITIZE MATCHES fuzzer)
  add_executable(ingot_fuzz main.cpp)
  target_link_libraries(ingot_fuzz PRIVATE ingot_fuzz_targets)
  target_link_options(ingot_fuzz PRIVATE -fsanitize=fuzzer)
  add_dependencies(ingot_fuzz ingot_modules)
endif()
