file(GLOB_RECURSE shared_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp ${PROJECT_SOURCE_DIR}/src/*.hpp)
set(build_id_header ${PROJECT_BINARY_DIR}/generated/build_id.hpp)
add_custom_command(OUTPUT ${build_id_header}
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${shared_headers}" -DVERSION=${PROJECT_VERSION} -DOUTPUT=${build_id_header}
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake
  DEPENDS ${shared_headers} ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake
  VERBATIM)

# Linked into libingot and into each module, so that each carries the id it was built with.
add_library(ingot_build_id OBJECT build_id.cpp ${build_id_header})
target_include_directories(ingot_build_id PRIVATE ${PROJECT_BINARY_DIR}/generated ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ingot_build_id PRIVATE ingot_settings)
set_target_properties(ingot_build_id PROPERTIES POSITION_INDEPENDENT_CODE ON)

target_sources(ingot PRIVATE
  array.cpp atomic_file.cpp cpu.cpp device.cpp diagnostics.cpp dims.cpp dtype.cpp environment.cpp error.cpp
  indexing.cpp math_mode.cpp memory.cpp module.cpp node.cpp pool.cpp queue.cpp recorder.cpp
  shape.cpp staged_copy.cpp stream.cpp usage.cpp views.cpp)
find_package(OpenMP REQUIRED COMPONENTS CXX)
target_link_libraries(ingot PRIVATE $<BUILD_INTERFACE:ingot_build_id> OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

if(INGOT_WITH_CUDA)
  ingot_add_module(core-cuda SOURCES cuda/runtime.cpp LIBRARIES CUDA::cudart ${CMAKE_DL_LIBS})
endif()
