add_test(NAME Packaging.SetupInstallsOnlyWhatIsMissing COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup_test.sh)
add_test(NAME Packaging.LayersCatchesAnUpwardInclude COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.sh)
add_test(NAME Packaging.OnlyTheInterfaceIsExported
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports_test.sh $<TARGET_FILE_DIR:ingot> ${INGOT_ABI_VERSION})

if(NOT INGOT_INSTALL_DEV)
  return()
endif()

# A script that installs this build, and has `compiler` build a program against it.
function(ingot_add_consumer_test name script compiler)
  add_test(NAME Packaging.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}
           ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
  # A program must be built with the sanitizers of the library that it links.
  list(JOIN INGOT_SANITIZER_FLAGS " " sanitizer_flags)
  cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_folder)
  set_tests_properties(Packaging.${name} PROPERTIES
    ENVIRONMENT "CXX=${compiler};CXXFLAGS=${sanitizer_flags}"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${cmake_folder})
endfunction()

ingot_add_consumer_test(MovedPrefixServesOutsidePrograms install_test.sh ${CMAKE_CXX_COMPILER})
ingot_add_consumer_test(TarballsServeOutsidePrograms tarball_test.sh ${CMAKE_CXX_COMPILER})

find_program(INGOT_DPKG_SHLIBDEPS dpkg-shlibdeps)
ingot_add_consumer_test(DebsServeOutsidePrograms deb_test.sh ${CMAKE_CXX_COMPILER})
if(NOT INGOT_DPKG_SHLIBDEPS)
  set_tests_properties(Packaging.DebsServeOutsidePrograms PROPERTIES DISABLED TRUE)
endif()

find_program(INGOT_CLANG clang++)
ingot_add_consumer_test(MovedPrefixServesClang install_test.sh ${INGOT_CLANG})
if(INGOT_SANITIZE OR NOT INGOT_CLANG)
  set_tests_properties(Packaging.MovedPrefixServesClang PROPERTIES DISABLED TRUE)
endif()
