# Defaults that depend on the machine. Each gives way to a value that the user has set.

find_program(INGOT_CCACHE ccache DOC "The compiler cache; OFF for none")
if(INGOT_CCACHE AND PROJECT_IS_TOP_LEVEL)
  foreach(language CXX CUDA)
    if(NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${INGOT_CCACHE})
    endif()
  endforeach()
endif()

if(INGOT_SANITIZE)
  set(INGOT_SANITIZER_FLAGS -fsanitize=${INGOT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${INGOT_SANITIZER_FLAGS}>")
  add_link_options(${INGOT_SANITIZER_FLAGS})
endif()

# Each wheel that scripts/setup has unpacked is a prefix. The user's own prefixes are searched first.
file(GLOB INGOT_WHEEL_PREFIXES ${PROJECT_SOURCE_DIR}/.deps/*)
list(FILTER INGOT_WHEEL_PREFIXES EXCLUDE REGEX "/(lint|\\.[^/]*)$")
list(APPEND CMAKE_PREFIX_PATH ${INGOT_WHEEL_PREFIXES})
