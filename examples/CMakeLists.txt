# ingot_add_example(<name>): <name>/main.cpp as bin/ingot_example_<name>, and a test of it on each device.
function(ingot_add_example name)
  add_executable(ingot_example_${name} ${name}/main.cpp)
  target_link_libraries(ingot_example_${name} PRIVATE ingot ingot_settings)
  add_dependencies(ingot_example_${name} ingot_modules)
  foreach(device cpu gpu)
    add_test(NAME Examples.${name}/${device} COMMAND ingot_example_${name})
    set_tests_properties(Examples.${name}/${device} PROPERTIES ENVIRONMENT INGOT_DEVICE=${device}
                         SKIP_REGULAR_EXPRESSION "gpu:0 is not available")
  endforeach()
endfunction()

ingot_add_example(radar)
ingot_add_example(cavity)
ingot_add_example(risk)
ingot_add_example(images)
ingot_add_example(gaussian_process)

if(TARGET ingot_mpi)
  add_executable(ingot_example_cluster cluster/main.cpp)
  target_link_libraries(ingot_example_cluster PRIVATE ingot::mpi ingot_settings)
endif()
