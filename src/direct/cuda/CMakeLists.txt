ingot_add_nvidia_module(direct-cuda LIBRARY cudss SOVERSION 0 HEADER cudss_data_types.h PLUGINS cudss_mtlayer_gomp
  SOURCES cudss.cpp state.cpp
  WITHOUT "cuDSS 0.8 was not found, so sparse direct solvers will run on the CPU. `scripts/setup cudss` fetches it.")
if(TARGET ingot_cudss)
  # The wheel's run path does not lead to the toolkit, so cuBLAS must be loaded first.
  target_link_libraries(ingot_cudss INTERFACE ${CMAKE_DL_LIBS} -Wl,--no-as-needed CUDA::cublas)
endif()
