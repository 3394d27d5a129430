add_library(ingot_test_support STATIC compare.cpp concurrency.cpp fixture.cpp harness.cpp host_array.cpp
                                      layout.cpp samples.cpp system.cpp)
target_include_directories(ingot_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(ingot_test_support PRIVATE -O1)
target_link_libraries(ingot_test_support PUBLIC ingot ingot_settings GTest::gtest Threads::Threads)

add_executable(ingot_probe probe.cpp)
target_compile_options(ingot_probe PRIVATE -O0 -fno-exceptions)
target_link_libraries(ingot_probe PRIVATE ingot ingot_settings)
