file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(ingot_tests PRIVATE ${sources})
target_include_directories(ingot_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
