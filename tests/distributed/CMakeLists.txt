# One suite for every engine. Each binary says which grids it runs on.
add_library(ingot_distributed_suite OBJECT layout_test.cpp dense_test.cpp)
target_link_libraries(ingot_distributed_suite PUBLIC ingot_test_support)
target_compile_options(ingot_distributed_suite PRIVATE -O0)
target_sources(ingot_tests PRIVATE devices_test.cpp $<TARGET_OBJECTS:ingot_distributed_suite>)

if(NOT TARGET ingot_mpi)
  add_test(NAME Ranks COMMAND false)
  set_tests_properties(Ranks PROPERTIES DISABLED TRUE)
  return()
endif()
add_executable(ingot_rank_tests ranks_test.cpp sparse_test.cpp)
target_link_libraries(ingot_rank_tests PRIVATE ingot_distributed_suite ingot::mpi)
target_compile_options(ingot_rank_tests PRIVATE -O0)

function(ingot_add_rank_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  # Open MPI's settings for one machine, whatever its cores and its user.
  set(settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_btl_vader_single_copy_mechanism=none LSAN_OPTIONS=detect_leaks=0)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${settings}" PROCESSORS ${ranks}
    SKIP_REGULAR_EXPRESSION "PASSED +. 0 tests")
endfunction()

# Six make the first grid whose sides differ and both exceed one.
foreach(ranks 1 2 4 6)
  ingot_add_rank_test(Ranks.On${ranks}/cpu ${ranks} ingot_rank_tests --gtest_filter=-*/gpu)
endforeach()
ingot_add_rank_test(Ranks.On2/gpu 2 ingot_rank_tests --gtest_filter=Rank*/gpu --gtest_color=no)
ingot_add_rank_test(Ranks.TheExampleLeavesMpiToIngot 3 ingot_example_cluster)
