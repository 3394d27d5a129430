target_sources(ingot_tests PRIVATE
  matmul_test.cpp)
