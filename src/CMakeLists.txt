add_library(ingot SHARED)
add_library(ingot::ingot ALIAS ingot)
target_compile_features(ingot PUBLIC cxx_std_20)
target_include_directories(ingot PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ingot PRIVATE $<BUILD_INTERFACE:ingot_settings>)
# Calls inside the library go straight to their target: an operation costs tens of nanoseconds.
target_compile_options(ingot PRIVATE -fno-semantic-interposition)
target_link_options(ingot PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(ingot PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_subdirectory(core)
add_subdirectory(fusion)
add_subdirectory(algorithm/order)
add_subdirectory(parallel)
add_subdirectory(random)
add_subdirectory(blas)
add_subdirectory(manipulation)
add_subdirectory(io)
