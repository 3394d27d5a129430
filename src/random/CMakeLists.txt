target_sources(ingot PRIVATE bridge.cpp choice.cpp continuous.cpp discrete.cpp generator.cpp sobol.cpp transforms.cpp)

# Only its table of Joe and Kuo's direction numbers is used, and only while building.
find_path(INGOT_BOOST_INCLUDE_DIR boost/random/detail/sobol_table.hpp REQUIRED DOC "Boost's headers (libboost-dev)")
target_include_directories(ingot SYSTEM PRIVATE ${INGOT_BOOST_INCLUDE_DIR})

if(INGOT_WITH_CUDA)
  ingot_add_module(random-curand SOURCES cuda/curand.cpp LIBRARIES CUDA::cudart CUDA::curand)
endif()
