target_sources(ingot_tests PRIVATE step_test.cpp)
