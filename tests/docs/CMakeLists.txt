# Each block marked "cpp example" in the README and the manual is a test.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(examples ${PROJECT_BINARY_DIR}/generated/manual_test.cpp)
add_custom_command(OUTPUT ${examples}
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=${examples} -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
  DEPENDS ${pages} extract.cmake
  VERBATIM)
add_custom_target(ingot_manual_examples DEPENDS ${examples})
add_dependencies(ingot_tests ingot_manual_examples)
target_sources(ingot_tests PRIVATE ${examples})
