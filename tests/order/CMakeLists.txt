target_sources(ingot_tests PRIVATE kernels_test.cpp model.cpp sort_test.cpp)
