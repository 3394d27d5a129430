# The pricing expressions, which the benchmarks and tests include as "pricing.hpp".
add_library(ingot_pricing INTERFACE)
target_include_directories(ingot_pricing INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ingot_pricing INTERFACE ingot)

# `info` and `demo`, apart from their arguments, so that tests can call them.
add_library(ingot_cli STATIC demo.cpp info.cpp report.cpp steps/options.cpp steps/pressure.cpp
  steps/products.cpp steps/quantiles.cpp steps/solvers.cpp)
target_link_libraries(ingot_cli PUBLIC ingot_pricing ingot_settings)

find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(Threads REQUIRED)
add_executable(ingot_command main.cpp image.cpp image_plan.cpp image_report.cpp operand_files.cpp progress.cpp
  solve.cpp solve_json.cpp solve_text.cpp)
target_link_libraries(ingot_command PRIVATE ingot_cli CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
set_target_properties(ingot_command PROPERTIES OUTPUT_NAME ingot)
# Optimising CLI11 and JSON is slow, and gains nothing.
target_compile_options(ingot_command PRIVATE -O0)
add_dependencies(ingot_command ingot_modules)
