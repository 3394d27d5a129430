file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(ingot_tests PRIVATE ${sources})
# The model problems are the benchmarks'.
set_source_files_properties(${sources} TARGET_DIRECTORY ingot_tests PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR})
set_source_files_properties(poisson_solver_test.cpp TARGET_DIRECTORY ingot_tests PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
