file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(ingot_tests PRIVATE ${sources})

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND AND TARGET ingot-direct-mumps)
  add_executable(ingot_beside_mpi programs/beside_mpi.cpp)
  target_link_libraries(ingot_beside_mpi PRIVATE ingot ingot_settings MPI::MPI_CXX)
  add_dependencies(ingot_beside_mpi ingot_modules)
  add_dependencies(ingot_tests ingot_beside_mpi)
  add_test(NAME direct.beside_mpi COMMAND ingot_beside_mpi)
  # One process, which starts no daemon and opens no network. Open MPI leaks at exit.
  set_tests_properties(direct.beside_mpi PROPERTIES
    ENVIRONMENT "INGOT_DEVICE=cpu;OMPI_MCA_ess_singleton_isolated=1;OMPI_MCA_btl=self;OMPI_MCA_pml=ob1;LSAN_OPTIONS=detect_leaks=0")
endif()
