# Programs depend on this so that building one builds the modules that it may open.
add_custom_target(ingot_modules)

# ingot_add_module(<area>-<back end> SOURCES ... LIBRARIES ... [COMPONENT <name>]): a back end that libingot opens on
# first use. It is installed with ingot_<name>: by default ingot_cuda if it links CUDA, and otherwise ingot_runtime.
function(ingot_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" COMPONENT "SOURCES;LIBRARIES")
  add_library(ingot-${name} MODULE ${module_SOURCES})
  target_link_libraries(ingot-${name} PRIVATE ingot ingot_settings ingot_build_id ${module_LIBRARIES})
  if(NOT INGOT_SANITIZE) # Clang leaves a sanitizer's runtime to the program
    target_link_options(ingot-${name} PRIVATE LINKER:--no-undefined)
  endif()
  ingot_limit_exports(ingot-${name} ${PROJECT_SOURCE_DIR}/cmake/module.map)
  set_target_properties(ingot-${name} PROPERTIES
    INGOT_IS_MODULE ON
    PREFIX ""
    DEBUG_POSTFIX ""
    OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:ingot>/ingot
    INSTALL_RPATH "$ORIGIN/.."
    INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(ingot_modules ingot-${name})

  if(module_COMPONENT)
    set(component ingot_${module_COMPONENT})
  elseif(CUDA::cudart IN_LIST module_LIBRARIES)
    set(component ingot_cuda)
  else()
    set(component ingot_runtime)
  endif()
  install(TARGETS ingot-${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/ingot COMPONENT ${component})
endfunction()

# ingot_install_notice(<name> <component> <file>): the licence of code that is compiled or copied into a component.
function(ingot_install_notice name component file)
  if(EXISTS ${file})
    file(REAL_PATH ${file} file)
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${name}.txt COMPONENT ingot_${component})
  endif()
endfunction()

# ingot_add_nvidia_module(<area>-cuda LIBRARY <name> SOVERSION <number> HEADER <file> SOURCES ...
#                         WITHOUT <warning> [PLUGINS <name> ...])
# A module over one of NVIDIA's libraries that a toolkit may lack. If it is found, the target ingot_<name> links it.
function(ingot_add_nvidia_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "LIBRARY;SOVERSION;HEADER;WITHOUT" "SOURCES;PLUGINS")
  string(TOUPPER ${module_LIBRARY} prefix)
  find_path(${prefix}_INCLUDE_DIR ${module_HEADER} HINTS ${CUDAToolkit_INCLUDE_DIRS}
    DOC "The folder that holds ${module_HEADER}")
  # A wheel that pip installed has only the second name.
  find_library(${prefix}_LIBRARY NAMES ${module_LIBRARY} lib${module_LIBRARY}.so.${module_SOVERSION}
    HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(NOT (${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY))
    message(WARNING "${module_WITHOUT}")
    return()
  endif()

  add_library(ingot_${module_LIBRARY} INTERFACE)
  target_include_directories(ingot_${module_LIBRARY} SYSTEM INTERFACE ${${prefix}_INCLUDE_DIR})
  target_link_libraries(ingot_${module_LIBRARY} INTERFACE ${${prefix}_LIBRARY} CUDA::cudart)
  ingot_add_module(${name} SOURCES ${module_SOURCES} LIBRARIES ingot_${module_LIBRARY} COMPONENT cuda)
  set_property(TARGET ingot-${name} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/vendor")

  # A wheel that was unpacked into the source tree is installed too, so that the module outlives that tree.
  cmake_path(GET ${prefix}_LIBRARY PARENT_PATH folder)
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${folder} is_unpacked)
  if(is_unpacked)
    foreach(library IN LISTS module_LIBRARY module_PLUGINS)
      file(GLOB files ${folder}/lib${library}.so.*)
      install(FILES ${files} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ingot/vendor COMPONENT ingot_vendor)
    endforeach()
    ingot_install_notice(${module_LIBRARY} vendor ${folder}/../LICENSE)
  endif()
endfunction()
