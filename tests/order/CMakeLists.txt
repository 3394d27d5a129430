target_sources(ingot_tests PRIVATE kernels_test.cpp model.cpp quantile_test.cpp sort_test.cpp top_k_test.cpp)
