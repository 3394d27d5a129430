target_sources(ingot_tests PRIVATE
  direct_test.cpp einsum_test.cpp errors_test.cpp model.cpp plan_test.cpp random_test.cpp)
