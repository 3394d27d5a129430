# NVRTC gets these as one text, in this order.
set(kernel_files key_map.hpp arguments.hpp block.cuh items.cuh network.cuh radix.cuh bisect.cuh select.cuh)
list(TRANSFORM kernel_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/kernel/ OUTPUT_VARIABLE kernel_paths)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/order_kernels.hpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${kernel_files}" -DROOT=${CMAKE_CURRENT_SOURCE_DIR}/kernel -DOUTPUT=${embedded}
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${kernel_paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  VERBATIM)

add_library(ingot_order OBJECT
  quantile.cpp rows.cpp sort.cpp top_k.cpp cuda/kernels.cpp cuda/select.cpp cuda/sort.cpp ${embedded})
target_include_directories(ingot_order PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ingot_order PRIVATE ingot_settings)
set_target_properties(ingot_order PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_sources(ingot PRIVATE $<TARGET_OBJECTS:ingot_order>)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(Highway IMPORTED_TARGET libhwy-contrib libhwy)
endif()
if(Highway_FOUND)
  ingot_add_module(sort-cpu
    SOURCES cpu/counting.cpp cpu/items.cpp cpu/keys.cpp cpu/select.cpp cpu/sort.cpp
    LIBRARIES PkgConfig::Highway OpenMP::OpenMP_CXX)
else()
  message(WARNING "Highway was not found, so sorting and selection will not run on the CPU")
endif()
