file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)

# Each block marked "cpp MARK" in the README and the manual becomes a test of PROGRAM, on each device given.
function(ingot_add_examples program mark name)
  set(examples ${PROJECT_BINARY_DIR}/generated/${name}_test.cpp)
  add_custom_command(OUTPUT ${examples}
    COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DMARK=${mark} "-DDEVICES=${ARGN}" -DOUTPUT=${examples}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
    DEPENDS ${pages} extract.cmake
    VERBATIM)
  add_custom_target(ingot_${name}_examples DEPENDS ${examples})
  add_dependencies(${program} ingot_${name}_examples)
  target_sources(${program} PRIVATE ${examples})
endfunction()

ingot_add_examples(ingot_tests example manual cpu gpu)
if(TARGET ingot_rank_tests)
  ingot_add_examples(ingot_rank_tests ranks ranks_manual cpu)
endif()

add_subdirectory(support)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(suite Links Names Pages)
  add_test(NAME Manual.${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/manual_test.py ${suite})
endforeach()
