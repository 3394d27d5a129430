target_sources(ingot_tests PRIVATE load_test.cpp print_test.cpp save_test.cpp)

add_executable(ingot_npy_echo npy_echo.cpp)
target_link_libraries(ingot_npy_echo PRIVATE ingot ingot_settings)
add_dependencies(ingot_npy_echo ingot_modules)
add_dependencies(ingot_tests ingot_npy_echo)

ingot_add_python_test(NumPy.AgreesOnFilesAndPrinting numpy numpy_test.py ingot_npy_echo)
