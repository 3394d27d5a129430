target_sources(ingot_tests PRIVATE
  brownian_test.cpp
  choice_test.cpp
  discrete_test.cpp
  distribution_test.cpp
  engine_test.cpp
  generator_test.cpp
  sobol_test.cpp
  statistics.cpp)

add_executable(ingot_sobol_points sobol_points.cpp)
target_link_libraries(ingot_sobol_points PRIVATE ingot ingot_settings)
add_dependencies(ingot_sobol_points ingot_modules)
add_dependencies(ingot_tests ingot_sobol_points)

ingot_add_python_test(SciPy.AgreesOnSobolPoints scipy scipy_test.py ingot_sobol_points)

# It includes the samplers' header, whose loops carry OpenMP's simd directive. Clang takes a precompiled header only
# with the flags that made it.
set_source_files_properties(discrete_test.cpp TARGET_DIRECTORY ingot_tests
  PROPERTIES COMPILE_OPTIONS -fopenmp-simd SKIP_PRECOMPILE_HEADERS ON)
