# `cpack` makes a Debian package of each component, and two tarballs: one without copyleft libraries, one with the rest.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Ingot authors" CACHE STRING "The Maintainer field of the Debian packages")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/PackageFormats.cmake)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

# NVIDIA lets its libraries be handed on only as part of an application, so no package holds them.
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
list(REMOVE_ITEM CPACK_COMPONENTS_ALL ingot_vendor)

string(TOLOWER ingot-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_ARCHIVE_MAIN_FILE_NAME ${CPACK_PACKAGE_FILE_NAME})

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

set(runtime_package libingot${INGOT_ABI_VERSION})

# ingot_package(<component> <Debian package> <tarball> <description>)
macro(ingot_package component package tarball description)
  string(TOUPPER ingot_${component} key)
  set(CPACK_COMPONENT_${key}_GROUP ${tarball})
  set(CPACK_DEBIAN_${key}_PACKAGE_NAME ${package})
  set(CPACK_DEBIAN_${key}_DESCRIPTION "${description}")
  if(NOT "${package}" STREQUAL runtime_package)
    set(CPACK_DEBIAN_${key}_PACKAGE_DEPENDS "${runtime_package} (= ${PROJECT_VERSION})")
  endif()
endmacro()

ingot_package(runtime ${runtime_package} main "The library, with the CPU modules that most programs need.")
ingot_package(dev libingot-dev main "The headers, and the files for CMake and pkg-config.")
ingot_package(command ingot main "The ingot command.")
ingot_package(cuda ingot-cuda main "The GPU modules. They need NVIDIA's driver and the CUDA 13 libraries.")
ingot_package(onednn ingot-onednn main "Quicker convolutions on the CPU, through oneDNN.")
ingot_package(fftw ingot-fftw copyleft "Fourier transforms on the CPU, through FFTW (GPL).")
ingot_package(suitesparse ingot-suitesparse copyleft "Sparse Cholesky, LU and QR, through SuiteSparse (GPL).")
ingot_package(mumps ingot-mumps copyleft "Sparse Cholesky, LU and LDL, through MUMPS (CeCILL-C).")
ingot_package(mpi libingot-mpi${INGOT_ABI_VERSION} copyleft "Solvers over the ranks of an MPI job.")

set(CPACK_DEBIAN_INGOT_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_INGOT_COMMAND_PACKAGE_SECTION math)
set(CPACK_DEBIAN_INGOT_MPI_PACKAGE_RECOMMENDS mpi-default-bin)
set(CPACK_DEBIAN_INGOT_DEV_PACKAGE_SUGGESTS "${CPACK_DEBIAN_INGOT_MPI_PACKAGE_NAME}, mpi-default-dev")
set(CPACK_DEBIAN_INGOT_RUNTIME_PACKAGE_RECOMMENDS "ingot-onednn, ingot-fftw, ingot-suitesparse, ingot-mumps")
set(CPACK_DEBIAN_INGOT_RUNTIME_PACKAGE_SUGGESTS ingot-cuda)
# NVIDIA's libraries are often installed without dpkg, and a module that lacks one says so. The rest of what these
# modules link, the library depends on.
set(CPACK_DEBIAN_INGOT_CUDA_PACKAGE_SHLIBDEPS OFF)

# So that the packages of programs that link Ingot get their dependency on it. CPack's own way warns about each module.
macro(ingot_package_library key library)
  set(shlibs ${PROJECT_BINARY_DIR}/debian/${library}/shlibs)
  file(WRITE ${shlibs} "${library} ${INGOT_ABI_VERSION} ${CPACK_DEBIAN_${key}_PACKAGE_NAME} (>= ${PROJECT_VERSION})\n")
  set(CPACK_DEBIAN_${key}_PACKAGE_CONTROL_EXTRA ${shlibs})
endmacro()
ingot_package_library(INGOT_RUNTIME libingot)
ingot_package_library(INGOT_MPI libingot_mpi)

include(CPack)
