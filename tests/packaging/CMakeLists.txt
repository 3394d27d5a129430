add_test(NAME Packaging.MovedPrefixServesOutsidePrograms
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
                 ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
# A program must be built with the sanitizers of the library that it links.
list(JOIN INGOT_SANITIZER_FLAGS " " sanitizer_flags)
set_tests_properties(Packaging.MovedPrefixServesOutsidePrograms PROPERTIES
                     ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${sanitizer_flags}")

add_test(NAME Packaging.SetupInstallsOnlyWhatIsMissing COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup_test.sh)
