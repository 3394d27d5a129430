file(GLOB sources CONFIGURE_DEPENDS *.cpp parallel/*.cpp)
target_sources(ingot PRIVATE ${sources})

find_package(JPEG)
if(JPEG_FOUND)
  ingot_add_module(jpeg-cpu SOURCES cpu/decode.cpp cpu/encode.cpp cpu/session.cpp LIBRARIES JPEG::JPEG)
else()
  message(WARNING "libjpeg-turbo was not found, so there will be no JPEG on the CPU")
endif()

if(INGOT_WITH_CUDA)
  ingot_add_nvidia_module(jpeg-cuda LIBRARY nvjpeg SOVERSION 13 HEADER nvjpeg.h
    SOURCES cuda/encode.cpp cuda/hardware.cpp cuda/nvjpeg.cpp
    WITHOUT "nvJPEG was not found, so JPEG will be encoded on the CPU. `scripts/setup nvjpeg` fetches it.")
endif()
