find_path(CUDSS_INCLUDE_DIR cudss_data_types.h DOC "The folder that holds the headers of cuDSS 0.8")
find_library(CUDSS_LIBRARY cudss)
if(NOT (CUDSS_INCLUDE_DIR AND CUDSS_LIBRARY))
  message(WARNING "cuDSS was not found, so sparse direct solvers will run on the CPU. `scripts/setup cudss` fetches it.")
  return()
endif()

add_library(ingot_cudss INTERFACE)
target_include_directories(ingot_cudss SYSTEM INTERFACE ${CUDSS_INCLUDE_DIR})
target_link_libraries(ingot_cudss INTERFACE ${CUDSS_LIBRARY} CUDA::cudart ${CMAKE_DL_LIBS})
# The wheel's run path does not lead to the toolkit, so cuBLAS must be loaded first.
target_link_libraries(ingot_cudss INTERFACE -Wl,--no-as-needed CUDA::cublas)
ingot_add_module(direct-cuda SOURCES cudss.cpp state.cpp LIBRARIES ingot_cudss)
ingot_install_wheel_libraries(direct-cuda ${CUDSS_LIBRARY} libcudss.so.* libcudss_mtlayer_gomp.so.*)
