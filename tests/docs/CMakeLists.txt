ingot_add_examples(ingot_tests example manual_test.cpp cpu gpu)
if(TARGET ingot_rank_tests)
  ingot_add_examples(ingot_rank_tests ranks ranks_manual_test.cpp cpu)
endif()

add_subdirectory(support)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(suite Links Names Pages)
  add_test(NAME Manual.${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/manual_test.py ${suite})
endforeach()
