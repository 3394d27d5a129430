# Defaults that depend on the machine. Each gives way to a value that the user has set.

find_program(INGOT_CCACHE ccache DOC "The compiler cache; OFF for none")
if(INGOT_CCACHE AND PROJECT_IS_TOP_LEVEL)
  foreach(language CXX CUDA)
    if(NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${INGOT_CCACHE})
    endif()
  endforeach()
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  # All of these hold in Ingot's folders only.
  add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/ingot)
endif()

# Each operation rounds as on a GPU, whatever flags such as -ffast-math or -march=native come from outside.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-fast-math>")
add_link_options(-fno-fast-math)

if(INGOT_SANITIZE)
  set(INGOT_SANITIZER_FLAGS -fsanitize=${INGOT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${INGOT_SANITIZER_FLAGS}>")
  add_link_options(${INGOT_SANITIZER_FLAGS})
endif()

# Each wheel that scripts/setup has unpacked is a prefix. The user's own prefixes are searched first.
file(GLOB INGOT_WHEEL_PREFIXES ${PROJECT_SOURCE_DIR}/.deps/*)
list(FILTER INGOT_WHEEL_PREFIXES EXCLUDE REGEX "/(lint|\\.[^/]*)$")
list(APPEND CMAKE_PREFIX_PATH ${INGOT_WHEEL_PREFIXES})
