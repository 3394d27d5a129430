target_sources(ingot PRIVATE continuous.cpp generator.cpp transforms.cpp)

if(INGOT_WITH_CUDA)
  ingot_add_module(random-curand SOURCES cuda/curand.cpp LIBRARIES CUDA::cudart CUDA::curand)
endif()
