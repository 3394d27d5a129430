target_sources(ingot_tests PRIVATE command_test.cpp demo_test.cpp)
target_link_libraries(ingot_tests PRIVATE ingot_cli)
add_dependencies(ingot_tests ingot_command)
