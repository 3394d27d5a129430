cmake_minimum_required(VERSION 3.25)
project(ingot VERSION 0.1.0 DESCRIPTION "Arrays over the CUDA math stack, with a CPU back end" LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Options)
include(Targets)

add_subdirectory(src)
add_subdirectory(cli)

if(INGOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(INGOT_BENCH)
  add_subdirectory(bench)
endif()
