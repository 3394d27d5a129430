# Every path in an installed prefix is relative to the file that holds it, so the prefix can be moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ingot)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE docs/licences.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT ingot_runtime)

# Debian and Ubuntu keep each package's licence here.
ingot_install_notice(fmt runtime /usr/share/doc/libfmt-dev/copyright)
if(TARGET ingot-direct-mumps)
  ingot_install_notice(mumps mumps /usr/share/doc/libmumps-seq-dev/copyright)
endif()
if(TARGET ingot-blas-hopper)
  ingot_install_notice(cutlass cuda ${CUTLASS_INCLUDE_DIR}/../LICENSE)
endif()

if(INGOT_COMMAND)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(ingot_command PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS ingot_command COMPONENT ingot_command)
  ingot_install_notice(cli11 command /usr/share/doc/libcli11-dev/copyright)
  ingot_install_notice(nlohmann-json command /usr/share/doc/nlohmann-json3-dev/copyright)
endif()

install(TARGETS ingot EXPORT ingot LIBRARY COMPONENT ingot_runtime NAMELINK_SKIP)
if(TARGET ingot_mpi)
  install(TARGETS ingot_mpi EXPORT ingot_mpi LIBRARY COMPONENT ingot_mpi)
endif()
if(NOT INGOT_INSTALL_DEV)
  return()
endif()

install(TARGETS ingot LIBRARY COMPONENT ingot_dev NAMELINK_ONLY)
install(DIRECTORY include/ingot TYPE INCLUDE COMPONENT ingot_dev)
install(EXPORT ingot NAMESPACE ingot:: FILE ingotTargets.cmake DESTINATION ${package_dir} COMPONENT ingot_dev)
if(TARGET ingot_mpi)
  # With the library, because this file is an error where the library is absent.
  install(EXPORT ingot_mpi NAMESPACE ingot:: FILE ingotMpiTargets.cmake DESTINATION ${package_dir} COMPONENT ingot_mpi)
endif()
write_basic_package_version_file(ingotConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ingotConfig.cmake ${PROJECT_BINARY_DIR}/ingotConfigVersion.cmake
  DESTINATION ${package_dir} COMPONENT ingot_dev)

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ingot.pc.in ingot.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ingot.pc DESTINATION ${pkgconfig_dir} COMPONENT ingot_dev)
