cmake_minimum_required(VERSION 3.25)
project(fetching LANGUAGES CXX)
enable_testing()
# Ingot inherits this, and must round as it always does.
add_compile_options(-ffast-math)

include(FetchContent)
FetchContent_Declare(ingot GIT_REPOSITORY ${INGOT_URL} GIT_TAG main)
FetchContent_MakeAvailable(ingot)

add_executable(consumer ../main.cpp)
target_link_libraries(consumer PRIVATE ingot::ingot)
set_target_properties(consumer PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS consumer)
