target_sources(ingot_tests PRIVATE read_test.cpp write_test.cpp)

add_executable(ingot_market_echo echo.cpp)
target_link_libraries(ingot_market_echo PRIVATE ingot ingot_settings)
add_dependencies(ingot_market_echo ingot_modules)

ingot_add_python_test(SciPy.AgreesOnMatrixMarket scipy exchange_test.py ingot_market_echo)
