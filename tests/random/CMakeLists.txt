target_sources(ingot_tests PRIVATE
  distribution_test.cpp
  generator_test.cpp)
