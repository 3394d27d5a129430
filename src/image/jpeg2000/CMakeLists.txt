file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(ingot PRIVATE ${sources})

find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(OpenJPEG IMPORTED_TARGET libopenjp2>=2.5)
endif()
if(OpenJPEG_FOUND)
  add_library(ingot_openjpeg INTERFACE)
  target_link_libraries(ingot_openjpeg INTERFACE PkgConfig::OpenJPEG)
  ingot_add_module(jpeg2000-cpu SOURCES cpu/decode.cpp cpu/encode.cpp cpu/openjpeg.cpp LIBRARIES ingot_openjpeg)
else()
  message(WARNING "OpenJPEG 2.5 was not found, so JPEG 2000 will not run on the CPU")
endif()

if(INGOT_WITH_CUDA)
  ingot_add_nvidia_module(jpeg2000-cuda LIBRARY nvjpeg2k SOVERSION 0 HEADER nvjpeg2k.h
    SOURCES cuda/decode.cpp cuda/encode.cpp cuda/nvjpeg2k.cpp
    WITHOUT "nvJPEG2000 was not found, so JPEG 2000 will run on the CPU. `scripts/setup nvjpeg2k` fetches it.")
endif()
