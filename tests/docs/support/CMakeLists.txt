set(page_file ${PROJECT_SOURCE_DIR}/docs/support.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_file})
file(READ ${page_file} page)
configure_file(support_page.hpp.in ${PROJECT_BINARY_DIR}/generated/support_page.hpp @ONLY)

target_sources(ingot_tests PRIVATE support_test.cpp page.cpp probe.cpp algorithm_probes.cpp array_probes.cpp
  dense_probes.cpp math_probes.cpp signal_probes.cpp sparse_probes.cpp)
set_source_files_properties(page.cpp TARGET_DIRECTORY ingot_tests
  PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
