target_sources(ingot_tests PRIVATE load_test.cpp print_test.cpp save_test.cpp)

add_executable(ingot_npy_echo npy_echo.cpp)
target_link_libraries(ingot_npy_echo PRIVATE ingot ingot_settings)
add_dependencies(ingot_npy_echo ingot_modules)
add_dependencies(ingot_tests ingot_npy_echo)

function(ingot_has_numpy accepted python)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${accepted} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(INGOT_NUMPY_PYTHON python3 VALIDATOR ingot_has_numpy DOC "A Python that has NumPy")

add_test(NAME NumPy.AgreesOnFilesAndPrinting
         COMMAND ${INGOT_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/numpy_test.py $<TARGET_FILE:ingot_npy_echo>)
if(NOT INGOT_NUMPY_PYTHON)
  set_tests_properties(NumPy.AgreesOnFilesAndPrinting PROPERTIES DISABLED TRUE)
endif()
