# oneDNN's own CMake package demands OpenCL's headers on Debian, which the CPU engine does not need.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.hpp DOC "The folder that holds the headers of oneDNN 2.6 or 3")
find_library(DNNL_LIBRARY dnnl)
if(NOT (DNNL_INCLUDE_DIR AND DNNL_LIBRARY))
  message(WARNING "oneDNN was not found, so convolutions on the CPU will be slower")
  return()
endif()

add_library(ingot_onednn INTERFACE)
target_include_directories(ingot_onednn SYSTEM INTERFACE ${DNNL_INCLUDE_DIR})
target_link_libraries(ingot_onednn INTERFACE ${DNNL_LIBRARY})
ingot_add_module(nn-cpu SOURCES description.cpp module.cpp LIBRARIES ingot_onednn COMPONENT onednn)
