target_sources(ingot_tests PRIVATE disk_cache_test.cpp generator_test.cpp)
